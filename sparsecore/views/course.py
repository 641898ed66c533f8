"""The experiments in the order of a course: what the navigation lists, and what a lesson may link to."""

from dataclasses import dataclass

START, PRIORS, RECOVERY, PRACTICE = "Start", "1 Priors", "2 Recovery", "3 Practice"


@dataclass(frozen=True)
class Topic:
    part: str
    route: str
    title: str
    about: str
    is_live: bool = True  # it computes, from a seed


TOPICS = (
    Topic(START, "", "Home", ""),
    Topic(START, "lessons", "Lessons", "Predict, then see. Ten minutes each.", is_live=False),
    Topic(START, "glossary", "Glossary", "", is_live=False),
    Topic(PRIORS, "gallery", "Prior gallery", "Each prior's density, shrinkage and risk."),
    Topic(PRIORS, "structure", "Structure", "Draw groups, and see what priors expect."),
    Topic(PRIORS, "explaining-away", "Explaining away", "Watch two groups compete for a signal."),
    Topic(PRIORS, "section4", "Section 4", "The paper's analysis, live on any structure."),
    Topic(RECOVERY, "signal", "Signal recovery", "See when groups help, and when they hurt."),
    Topic(RECOVERY, "design", "Sequential design", "Let the posterior pick each measurement."),
    Topic(RECOVERY, "network", "Network recovery", "Find which nodes of a graph are active."),
    Topic(RECOVERY, "background", "Background", "Find what moved, from a few sums."),
    Topic(RECOVERY, "denoising", "Denoising", "Clean a photo with its wavelet tree."),
    Topic(PRACTICE, "learning", "Learning groups", "Find the structure in many signals."),
    Topic(PRACTICE, "your-data", "Your data", "Fit your own table, with nothing to tune."),
    Topic(PRACTICE, "scoreboard", "Scoreboard", "The papers' claims beside our results.", is_live=False),
)
LIVE_ROUTES = tuple(each.route for each in TOPICS if each.is_live)
