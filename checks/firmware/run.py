"""Checks or measures the crate on emulated microcontrollers. `.ci/firmware` installs the tools and runs this."""

import argparse
from collections.abc import Callable

import checks
from images import TARGETS, Fault, Target, build, cargo

# Each target costs a build of `core`, so the short form leaves out the variants.
MAIN_TARGETS = ("m0", "m3", "m4", "rv32", "avr", "msp430")
LEVELS = ("3", "s", "z")
LENGTHS = ((0, 16), (32, 64), (40, 1224))
Check = Callable[..., None]
CONTROLS: list[tuple[Check, Fault]] = [
    (checks.long_vectors, Fault.WRONG_TAG),
    (checks.official_vectors, Fault.WRONG_TAG),
    (checks.constant_time, Fault.BRANCH_ON_KEY),
    (checks.constant_time, Fault.INDEX_BY_KEY),
    (checks.same_cost, Fault.BRANCH_ON_KEY),
    (checks.multiplies, Fault.LONG_MULTIPLY),
    (checks.wiping, Fault.KEY_LEFT),
    (checks.wiping, Fault.STATE_LEFT),
]


def plan(target: Target, level: str, thorough: bool) -> list[Check]:
    timing = (
        checks.same_cost if target == TARGETS["msp430"] and not thorough else checks.constant_time
    )
    steps: list[Check] = [checks.long_vectors, timing, checks.wiping]
    if target.board:
        steps.append(checks.multiplies)
    if thorough or level == "3":
        steps.append(checks.official_vectors)
    return steps


def check_controls(target: Target, thorough: bool) -> None:
    assert "a_panic_is_reachable" in cargo(target, "3", "panics").stderr, (
        "the link check missed a panic"
    )
    image = build(target, "3", "planted")
    controls = [(check, fault) for check, fault in CONTROLS if check in plan(target, "3", thorough)]
    for check, fault in controls:
        try:
            check(target, image, fault)
        except checks.Finding:
            continue
        raise AssertionError(f"{check.__name__} missed {fault.name}")
    print(f"{target.name}: all {len(controls) + 1} planted faults were caught")


def check_image(target: Target, level: str, binary: str, steps: list[Check]) -> None:
    """Building the image is the check that it cannot panic."""
    image = build(target, level, binary)
    for check in steps:
        check(target, image)
    print(
        f"{target.name}, opt-level {level}, {binary}: no panic, {', '.join(check.__name__ for check in steps)}"
    )


def print_row(target: Target, level: str) -> None:
    image = build(target, level, "slices")
    costs = [checks.cost(target, image, *lengths) for lengths in LENGTHS]
    figures = [sealing for sealing, _ in costs] + [
        costs[-1][1],
        image.flash,
        checks.stack_bytes(target, image),
    ]
    print(
        f"| {target.name} | {level} | {target.unit} |"
        + "".join(f" {figure:,} |" for figure in figures)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("check", "all", "table"))
    parser.add_argument("--targets", nargs="+", choices=TARGETS)
    parser.add_argument("--levels", nargs="+", metavar="LEVEL")
    arguments = parser.parse_args()
    if arguments.action == "table":
        print(
            "| Core | opt-level | Unit | 0/16 | 32/64 | 40/1224 | Opening 40/1224 | Flash | Stack |"
        )
        print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    thorough = arguments.action == "all"
    names = arguments.targets or (MAIN_TARGETS if arguments.action == "check" else TARGETS)
    levels = arguments.levels or (("2", *LEVELS) if thorough else LEVELS)
    for target in (TARGETS[name] for name in names):
        for level in levels:
            if arguments.action == "table":
                print_row(target, level)
                continue
            check_image(target, level, "slices", plan(target, level, thorough))
            if thorough and level in LEVELS:
                check_image(target, level, "others", plan(target, level, False)[:3])
        if arguments.action != "table":
            check_controls(target, thorough)


if __name__ == "__main__":
    main()
