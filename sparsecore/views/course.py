"""The experiments in the order of a course: what the navigation lists, and what a lesson may link to."""

from dataclasses import dataclass

START, PRIORS, RECOVERY, OWN = "", "Priors", "Recovery", "Your data"


@dataclass(frozen=True)
class Topic:
    part: str
    route: str
    title: str
    is_live: bool = True  # it computes, from a seed
    follows_drag: bool = False

    @property
    def has_controls(self) -> bool:
        return self.route not in ("lessons", "glossary")


TOPICS = (
    Topic(START, "", "Home", follows_drag=True),
    Topic(START, "lessons", "Lessons", is_live=False),
    Topic(START, "glossary", "Glossary", is_live=False),
    Topic(PRIORS, "gallery", "Prior gallery", follows_drag=True),
    Topic(PRIORS, "geometry", "Corners and zeros", follows_drag=True),
    Topic(PRIORS, "structure", "Group structures", follows_drag=True),
    Topic(PRIORS, "explaining-away", "Explaining away", follows_drag=True),
    Topic(PRIORS, "section4", "Shrinkage with overlapping groups", follows_drag=True),
    Topic(RECOVERY, "signal", "Signal recovery", follows_drag=True),
    Topic(RECOVERY, "computation", "How it is computed", follows_drag=True),
    Topic(RECOVERY, "design", "Sequential design", follows_drag=True),
    Topic(RECOVERY, "network", "Network recovery", follows_drag=True),
    Topic(RECOVERY, "background", "Background subtraction"),
    Topic(RECOVERY, "denoising", "Denoising", follows_drag=True),
    Topic(RECOVERY, "learning", "Learning groups"),
    Topic(RECOVERY, "scoreboard", "Scoreboard of published results", is_live=False),
    Topic(OWN, "your-data", "Fit a table", follows_drag=True),
    Topic(OWN, "discover", "Explain your scores", follows_drag=True),
)
LIVE_ROUTES = tuple(each.route for each in TOPICS if each.is_live)
