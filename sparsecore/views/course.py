"""The experiments in the order of a course: what the navigation lists, and what a lesson may link to."""

from dataclasses import dataclass

START, PRIORS, RECOVERY, PRACTICE, OWN = "Start", "1 Priors", "2 Recovery", "3 Going further", "Your own data"


@dataclass(frozen=True)
class Topic:
    part: str
    route: str
    title: str
    is_live: bool = True  # it computes, from a seed
    follows_drag: bool = False


TOPICS = (
    Topic(START, "", "Home", follows_drag=True),
    Topic(START, "lessons", "Lessons", is_live=False),
    Topic(START, "glossary", "Glossary", is_live=False),
    Topic(PRIORS, "gallery", "Prior gallery", follows_drag=True),
    Topic(PRIORS, "geometry", "Geometry", follows_drag=True),
    Topic(PRIORS, "structure", "Structure", follows_drag=True),
    Topic(PRIORS, "explaining-away", "Explaining away", follows_drag=True),
    Topic(PRIORS, "section4", "Section 4", follows_drag=True),
    Topic(RECOVERY, "signal", "Signal recovery", follows_drag=True),
    Topic(RECOVERY, "computation", "How it is computed", follows_drag=True),
    Topic(RECOVERY, "design", "Sequential design", follows_drag=True),
    Topic(RECOVERY, "network", "Network recovery", follows_drag=True),
    Topic(RECOVERY, "background", "Background"),
    Topic(RECOVERY, "denoising", "Denoising", follows_drag=True),
    Topic(PRACTICE, "learning", "Learning groups"),
    Topic(PRACTICE, "scoreboard", "Scoreboard", is_live=False),
    Topic(OWN, "your-data", "Your data"),
    Topic(OWN, "discover", "Your scores", follows_drag=True),
)
LIVE_ROUTES = tuple(each.route for each in TOPICS if each.is_live)
