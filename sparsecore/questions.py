"""Bad input that an option would settle. Each front end words the advice for the options that it has."""


class Question(ValueError):
    """``problem`` is a sentence with no full stop, and ``option`` is the argument that answers it in Python."""

    def __init__(self, problem: str, option: str) -> None:
        super().__init__(problem, option)
        self.problem, self.option = problem, option

    def __str__(self) -> str:
        return f"{self.problem}, with {self.option}=."

    def with_flag(self, prefix: str = "") -> str:
        """As the command line words it."""
        return f"{self.problem}, with --{prefix}{self.option.replace('_', '-')}."
