"""Denoising: §5.5 of the set cover paper on any image, with its rivals and with further ingredients."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from skimage.measure import block_reduce

from sparsecore.arrays import Floats
from sparsecore.experiments import denoising
from sparsecore.experiments.denoising import Ingredient, RecipeResult, psnr, ssim
from sparsecore.experiments.tree_methods import TREE_METHODS, TreeMethod
from sparsecore.imaging.recipes import Recipe
from sparsecore.imaging.rules import Rule, SlabRule, SoftThreshold
from sparsecore.plots import images as figures
from sparsecore.reports.wording import series
from sparsecore.views.denoising.images import NoisyImage, noisy_photo
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, call
from sparsecore.views.wording import in_sentence

SCP, SS, SOFT = "Set cover", "Spike and slab", "Soft threshold"
RIVALS = {each.title: each for each in TREE_METHODS.values() if each.title != SCP}
# These learn their own values. Any other rival is tuned by a search.
LEARNED: dict[str, Rule] = {SCP: SlabRule(), SS: SlabRule(tree=False), SOFT: SoftThreshold()}
_PATCH = 32  # pixels each way
_FORMULA = (
    r"z_i \sim \mathrm{Bernoulli}\big(\pi_\ell\, z_{\mathrm{parent}(i)}\big), \qquad "
    r"y_i \sim \mathcal N\big(0,\ \sigma^2 + s_\ell^2 z_i\big), \qquad "
    r"\mathrm{PSNR} = 10 \log_{10}\frac{255^2}{\mathrm{MSE}}"
)
_TUNING = (
    "The posterior on the tree is exact. “Learned” finds the likeliest rate and slab per level ℓ, and sets each "
    "band's soft threshold by BayesShrink. The other methods minimise an estimate of their error that needs no "
    "truth; Liu, Zhang and Caetano tune against the truth. Their PSNR formula omits the factor of 10."
)


@dataclass(frozen=True)
class Settings:
    """Methods go by their titles. ``by_hand`` gives a method its rule; any other learns its hyperparameters."""

    image: NoisyImage = field(default_factory=noisy_photo)
    rivals: tuple[str, ...] = (SS, SOFT)
    wavelet: str = "haar"
    ingredients: tuple[Ingredient, ...] = ()
    by_hand: tuple[tuple[str, Rule], ...] = ()
    mapped: str = SCP

    @property
    def rules(self) -> dict[str, Rule]:
        return LEARNED | dict(self.by_hand)

    @property
    def recipe(self) -> Recipe:
        """Set cover with the chosen ingredients."""
        return denoising.with_ingredients(Recipe(self.rules[SCP], self.wavelet), self.ingredients)

    @property
    def ours(self) -> str:
        """The title of that recipe."""
        return f"{SCP} + extras" if self.ingredients else SCP


def _denoised(recipe: Recipe, image: NoisyImage, host: Host, label: str = "Denoising") -> RecipeResult:
    run = partial(denoising.run_recipe, image.noisy, image.noise, recipe, host.ticker(label))
    return host.cache("denoising", 14).fetch((image.key, recipe, bool(host.dragged)), run, is_draft=bool(host.dragged))


def _recipes(settings: Settings, host: Host) -> dict[str, Recipe]:
    """By title: set cover on the tree alone, then with its extras if it has any, then the rivals."""
    image, wavelet, cache = settings.image, settings.wavelet, host.cache("denoising", 14)

    def tuned(method: TreeMethod) -> Rule:
        details = denoising.brightness_details(image.noisy, image.noise, wavelet)
        return method.build(**method.tuned_blind(details, 0, host.ticker(f"Tuning {in_sentence(method.title)}")))

    recipes = {SCP: Recipe(settings.rules[SCP], wavelet), settings.ours: settings.recipe}
    for name in settings.rivals:
        rule = settings.rules.get(name) or cache.fetch((image.key, name, wavelet), tuned, RIVALS[name])
        recipes[name] = Recipe(rule, wavelet)
    return recipes


def _images(settings: Settings, host: Host) -> dict[str, Floats]:
    results = {name: _denoised(each, settings.image, host).image for name, each in _recipes(settings, host).items()}
    return {"Noisy": settings.image.noisy} | results


def _largest_gain(clean: Floats, ours: Floats, theirs: Floats) -> tuple[int, int] | None:
    """The middle of the patch in which our error is furthest below theirs."""
    gain = np.atleast_3d((theirs - clean) ** 2 - (ours - clean) ** 2).sum(axis=2)
    patches = block_reduce(gain, _PATCH)
    row, column = divmod(int(patches.argmax()), patches.shape[1])
    return (_PATCH * row + _PATCH // 2, _PATCH * column + _PATCH // 2) if patches.max() > 0 else None


def comparison(settings: Settings, host: Host) -> Parts:
    image, ours, images = settings.image, settings.ours, _images(settings, host)
    sigma, scores = image.sigma, {}
    removed = {name: image.noisy.astype(float) - each for name, each in images.items() if name != "Noisy"}
    answer = f"**Set cover removed a spread of {removed[ours].std():.3g},** against noise of σ = {sigma:.3g}."
    if image.clean is not None:
        scores = {name: psnr(image.clean, each) for name, each in images.items()}
        lead = min((scores[SCP] - scores[name] for name in settings.rivals), default=scores[SCP] - scores["Noisy"])
        others = series(f"{scores[name]:.2f} for {in_sentence(name)}" for name in settings.rivals or ["Noisy"])
        verdict = "Yes" if lead > 0.1 else "Hardly" if lead > -0.1 else "Another method does better here"
        answer = f"**{verdict}.** Set cover on the tree has a PSNR of {scores[SCP]:.2f} dB, against {others}."
        if settings.ingredients:
            answer += f" The extras bring {scores[ours] - scores[SCP]:+.2f} dB."

    top = {f"<b>{name}</b>" + (f"<br>{scores[name]:.2f} dB" if scores else ""): each for name, each in images.items()}
    truth = {} if image.clean is None else {"<b>Truth</b>": image.clean}
    residuals = {f"Removed by {in_sentence(name)}": each for name, each in removed.items()}
    cleanest = None
    if image.clean is not None and settings.rivals and not host.dragged:
        cleanest = _largest_gain(image.clean, images[SCP], images[settings.rivals[0]])
    figure = figures.comparison(top, truth, residuals, image.white, sigma, 2 if host.dragged else 1, cleanest)
    caption = (
        "An edge leaves large wavelet details at every scale, so set cover keeps a fine one only if it keeps its "
        "coarser parent. Any shape in what was removed is lost detail. Drag across a picture to zoom them all."
    )
    yield Chart("pictures", figure, "The noisy image, its denoised versions, and what each removed", caption, answer)
    if scores:
        yield Numbers("psnr", {"noisy": scores["Noisy"], "tree": scores[SCP], "SCP": scores[ours]})
        yield Numbers("psnr", {RIVALS[name].short: scores[name] for name in settings.rivals})

    recipes = _recipes(settings, host)
    scripted = {name: recipes[name] for name in (ours, *settings.rivals) if isinstance(recipes[name].rule, SlabRule)}
    shown = {name: scores[name] if scores else removed[name].std() for name in scripted}
    script = Script(_script_lines(image, scripted), shown)
    yield Python(lambda: script)


def gains(settings: Settings, host: Host) -> Parts:
    image, steps = settings.image, denoising.steps_towards(settings.recipe)
    if image.whole.shape != image.noisy.shape:
        share = image.noisy.size / image.whole.size
        yield Text(f"The preview shows {share:.0%} of the image, at full resolution.", "caption")
    if image.clean is not None and len(steps) > 1:
        label = "Adding the ingredients one at a time"
        scores = {name: psnr(image.clean, _denoised(step, image, host, label).image) for name, step in steps.items()}
        caption = "What each ingredient buys on this image, given those above it."
        yield Chart("gains", figures.gains(scores), "The PSNR after each ingredient is added", caption)


def score_table(settings: Settings, host: Host) -> Parts:
    if (clean := settings.image.clean) is not None:
        rows = {
            name: {"PSNR, dB": f"{psnr(clean, each):.2f}", "SSIM": f"{ssim(clean, each):.3f}"}
            for name, each in _images(settings, host).items()
        }
        yield Table.of("scores", "Image", rows)


def maps(settings: Settings, host: Host) -> Parts:
    mapped, image = settings.mapped, settings.image
    result = _denoised(_recipes(settings, host)[settings.ours if mapped == SCP else mapped], image, host)
    on, rule = result.inclusion, result.rule
    caption = (
        f"Level 1 is the finest detail: {on[0].mean():.1%} of its brightness coefficients are on, against "
        f"{on[-1].mean():.1%} at level {len(on)}. Each cell is the mean of three orientations."
    )
    alt = "The probability that each wavelet coefficient is on, by level"
    yield Chart("maps", figures.inclusion_maps(on, image.noisy.shape), alt, caption)
    yield Numbers("on", {"finest": on[0].mean(), "coarsest": on[-1].mean()})

    rows: dict[str, dict[str, str]] = {}
    if isinstance(rule, SlabRule):
        for level, rate in enumerate(rule.rates[: len(on)]):
            slab = "graded" if rule.graded else f"{rule.slab_vars[level]:.3g}"
            rows[str(level + 1)] = {"Rate": f"{rate:.3f}", "Slab variance, in σ²": slab}
    else:
        values = {each.label: getattr(rule, each.name) for each in RIVALS[mapped].parameters}
        rows = {label: {"Value": f"{value:.3g}"} for label, value in values.items() if value}
    tables = [Table.of("in_use", "Level" if isinstance(rule, SlabRule) else mapped, rows)] if rows else []
    stories = Text("  \n".join(f"**{name}.** {RIVALS[name].story}" for name in settings.rivals))
    yield Folded("Hyperparameters in use, and formulas", [*tables, stories, Text(_FORMULA, "latex"), Text(_TUNING)])


def _script_lines(image: NoisyImage, recipes: dict[str, Recipe]) -> list[str]:
    """With no clean image to score against, the number is the spread that was removed."""
    lines, defaults = list(image.code), vars(Recipe()) | vars(SlabRule())
    score = "10 * np.log10(255**2 / np.mean((image - clean) ** 2))  # PSNR"
    for name, recipe in recipes.items():
        options = vars(recipe) | vars(recipe.rule)
        changed = {key: value for key, value in options.items() if key != "rule" and value != defaults[key]}
        changed |= {} if image.given_sigma is not None else {"noise": image.kind}
        lines.append(f"image = {call('experiments.denoise_with', 'noisy', sigma=image.given_sigma, **changed)}")
        lines.append(f"numbers[{name!r}] = {'np.std(1.0 * noisy - image)' if image.clean is None else score}")
    return lines


view = view_of(comparison, gains, maps, score_table)
