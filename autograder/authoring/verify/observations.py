"""What was seen of the tests' use of the reference."""

from msgspec import Struct, field

from autograder.authoring.verify.wrappers import ALL_STYLES


class Observations(Struct):
    public_calls: set[str] = field(default_factory=set)  # a fingerprint of each, in the fixed public tests
    # For each result, its types as they are, and then as they would be in each of `ALL_STYLES`.
    types: list[tuple[str, ...]] = field(default_factory=list)

    def include(self, other: "Observations") -> None:
        self.public_calls |= other.public_calls
        self.types += other.types

    @property
    def has_arrays(self) -> bool:
        return any("ndarray" in real for real, *_ in self.types)

    @property
    def styles(self) -> list[str]:
        """Those in which a test would see other types than the reference's, and than an earlier style's."""
        first: dict[tuple[str, ...], str] = {}
        for style, types in zip(("", *ALL_STYLES), zip(*self.types, strict=True), strict=False):
            first.setdefault(types, style)
        return list(first.values())[1:]
