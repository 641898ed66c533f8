"""Every name in Streamlit's own markup that the app relies on. Styles and scripts write one as ``:--name``.

None is part of Streamlit's promised interface, so ``pyproject.toml`` allows only the versions that have been tested.
"""

import re

SELECTORS = {
    "alert-box": "[data-testid=stAlertContainer]",
    "app": ".stApp",
    "caption": "[data-testid=stCaptionContainer]",
    "column": "[data-testid=stVerticalBlock]",
    "dropzone": "[data-testid=stFileUploaderDropzone]",
    "element": ".stElementContainer",
    "expander": "[data-testid=stExpander]",
    "header": "[data-testid=stHeader]",
    "idle": "[data-test-script-state=notRunning]",
    "logo": "[data-testid=stHeaderLogo]",
    "main": ".stMainBlockContainer",
    "markdown": "[data-testid=stMarkdownContainer]",
    "open-menu": "[data-testid=stExpandSidebarButton]",
    "page-link": "[data-testid=stPageLink]",
    "primary-button": "[data-testid=stBaseButton-primary]:enabled",
    "progress": ".stProgress",
    "running": "[data-testid=stStatusWidget]",
    "running-icon": "[data-testid^=stStatusWidget][data-testid$=Icon]",
    "stale": "[data-stale]",
    "table": ".stTable",
    "tag": "[data-tag]",
    "wrapper": "[data-testid=stLayoutWrapper]",
}
# Options that Streamlit hides from its own list. The first is set in .streamlit/config.toml, and the second at launch.
HIDDEN_OPTIONS = ("runner.postScriptGC", "logger.hideWelcomeMessage")


def resolved(text: str) -> str:
    return re.sub(r":--([a-z-]+)", lambda found: SELECTORS[found[1]], text)
