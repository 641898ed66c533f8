"""Every name in Streamlit's own markup that the app relies on. Styles and scripts write one as ``:--name``.

None is part of Streamlit's promised interface, so ``pyproject.toml`` allows only the versions that have been tested.
"""

import re

SELECTORS = {
    "alert": ".stAlert",
    "app": ".stApp",
    "caption": "[data-testid=stCaptionContainer]",
    "column": "[data-testid=stVerticalBlock]",
    "element": ".stElementContainer",
    "expander": "[data-testid=stExpander]",
    "idle": "[data-test-script-state=notRunning]",
    "main": ".stMainBlockContainer",
    "open-sidebar": "[data-testid=stExpandSidebarButton]",
    "progress": ".stProgress",
    "running-icon": "[data-testid^=stStatusWidget][data-testid$=Icon]",
    "sidebar": "[data-testid=stSidebar]",
    "sidebar-content": "[data-testid=stSidebarUserContent]",
    "sidebar-header": "[data-testid=stSidebarHeader]",
    "stale": "[data-stale]",
    "table": ".stTable",
    "wrapper": "[data-testid=stLayoutWrapper]",
}
# Options that Streamlit hides from its own list. The first is set in .streamlit/config.toml, and the second at launch.
HIDDEN_OPTIONS = ("runner.postScriptGC", "logger.hideWelcomeMessage")


def resolved(text: str) -> str:
    return re.sub(r":--([a-z-]+)", lambda found: SELECTORS[found[1]], text)
