"""The checks on one image. Each raises `Finding` when the image is at fault."""

import re
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import product
from random import Random

from emulators import Unicorn
from images import TAG_BYTES, Device, Fault, Image, Inputs, Target, power_on

OFFICIAL_SHA256 = "3c0cac7bfc74093b0c484f0ad7e13c9805729a83eaab95d73cdf0348f7af3a36"
# From the designers' reference code: seed, AD and message length, tag, start of the ciphertext's SHA-256.
LONG_VECTORS = [
    (4, 127, 33, "0424e4b5258dbfc6", "723af4ffa158042b"),
    (6, 128, 33, "896481117b01d378", "1044469e48fb276d"),
    (10, 255, 33, "712117da5a2c7f63", "7b72a11899f01de7"),
    (12, 256, 33, "dfb5551d163fa1a6", "3336b75c3f2051e3"),
    (14, 257, 33, "9349bea77ea35921", "a2f8cdfd3eeca6fd"),
    (18, 513, 33, "9c7d17a1d4659a35", "80836a415beffc56"),
    (27, 0, 65, "2999da1603287646", "d1d42e8d8160b88e"),
    (58, 40, 1224, "9be732f458d13d3c", "1ab300e0c210877e"),
]
STACK_BYTES = 1024
PAINT = b"\xa5"


class Finding(Exception):
    pass


def require(condition: bool, finding: str) -> None:
    if not condition:
        raise Finding(finding)


def seeded(seed: int, ad_len: int, message_len: int) -> Inputs:
    def take(count: int) -> Iterator[int]:
        nonlocal seed
        for _ in range(count):
            seed = (seed * 1664525 + 1013904223) % 2**32
            yield seed >> 24

    return Inputs(*(bytes(take(count)) for count in (16, 12, ad_len, message_len)))


def forge(packet: bytes, tag_byte: int) -> bytes:
    forged = bytearray(packet)
    forged[tag_byte - TAG_BYTES] ^= 1
    return bytes(forged)


def opens(device: Device, inputs: Inputs, packet: bytes) -> bool:
    opened = device.open(inputs, packet)
    return opened.accepted and opened.buffer[:-TAG_BYTES] == inputs.message


def long_vectors(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """AD either side of 128 and 256 bytes, at every alignment, and a forgery of each."""
    with power_on(image, target.board or target.emulator, fault) as device:
        for index, (seed, ad_len, message_len, tag, digest) in enumerate(LONG_VECTORS):
            device.misalignment = index % 4
            inputs = seeded(seed, ad_len, message_len)
            packet = device.seal(inputs).buffer
            require(packet[-TAG_BYTES:].hex() == tag, f"wrong tag for {ad_len}/{message_len}")
            require(sha256(packet[:-TAG_BYTES]).hexdigest().startswith(digest), "wrong ciphertext")
            require(opens(device, inputs, packet), f"{ad_len}/{message_len} does not open")
            forged = device.open(inputs, forge(packet, index % TAG_BYTES))
            require(
                not forged.accepted and not any(forged.buffer[:-TAG_BYTES]), "a forgery got through"
            )


def official_vectors(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """Writes the designers' file of 1,089 vectors again, and opens each."""
    file = sha256()
    key, nonce = bytes(range(16)), bytes(range(12))
    with power_on(image, target.board or target.emulator, fault) as device:
        for count, (message_len, ad_len) in enumerate(product(range(33), repeat=2), 1):
            inputs = Inputs(key, nonce, bytes(range(ad_len)), bytes(range(message_len)))
            packet = device.seal(inputs).buffer
            require(opens(device, inputs, packet), f"official vector {count} does not open")
            fields = {
                "Key": key,
                "Nonce": nonce,
                "PT": inputs.message,
                "AD": inputs.associated_data,
                "CT": packet,
            }
            lines = "".join(f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
            file.update(f"Count = {count}\n{lines}\n".encode())
    require(file.hexdigest() == OFFICIAL_SHA256, "the official vectors differ")


def secrets(ad_len: int, message_len: int) -> list[Inputs]:
    """The same public inputs under all-zero, all-one and random keys and messages."""
    public, random = seeded(1, ad_len, message_len), Random(1)
    sources = (bytes, lambda count: b"\xff" * count, random.randbytes)
    return [replace(public, key=source(16), message=source(message_len)) for source in sources]


def calls(
    target: Target, image: Image, ad_len: int, message_len: int
) -> dict[str, list[tuple[str, Inputs, bytes]]]:
    """Groups of calls that differ only in their secrets: entry, inputs and buffer."""
    cases = secrets(ad_len, message_len)
    with power_on(image, target.board or target.emulator) as device:
        sealed = [(inputs, device.seal(inputs).buffer) for inputs in cases]
    return {
        "sealing": [("seal", inputs, inputs.message + bytes(TAG_BYTES)) for inputs in cases],
        "opening": [("open", inputs, packet) for inputs, packet in sealed],
        "refusing": [
            ("open", inputs, forge(packet, at)) for (inputs, packet), at in zip(sealed, (0, 7, 3))
        ],
    }


def constant_time(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """Every instruction address and memory address is the same whatever the secrets."""
    for name, group in calls(target, image, 2, 19).items():
        traces = []
        for call in group:
            with power_on(image, target.emulator, fault) as device:
                device.trace = []
                assert device.call(*call).accepted == (name != "refusing")
                traces.append(device.trace)
        assert len(traces[0]) > 1000, "the emulator did not trace"
        require(
            all(trace == traces[0] for trace in traces),
            f"{name} takes a path that depends on a secret",
        )


def same_cost(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """The weaker form of `constant_time`, for an emulator that takes a minute to trace."""
    for name, group in calls(target, image, 2, 19).items():
        with power_on(image, target.emulator, fault) as device:
            costs = {device.call(*call).cost for call in group}
        require(len(costs) == 1, f"{name} takes a time that depends on a secret")


def multiplies(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """No multiplication or division runs, but those that the target lists."""
    with power_on(image, target.emulator, fault) as device:
        assert isinstance(device.emulator, Unicorn)
        inputs = seeded(1, 2, 19)
        device.open(inputs, device.seal(inputs).buffer)
        used = {
            name
            for name in device.emulator.mnemonics()
            if re.search("mul|ml[as]|maal|div|rem", name)
        }
    require(
        {name.removesuffix("s") for name in used} <= set(target.multiplies),
        f"it runs {sorted(used)}",
    )


def dead_stack(device: Device, entry: str, inputs: Inputs, packet: bytes) -> tuple[bytes, bytes]:
    """What a call leaves on a painted stack, and the tag that it sent or received."""
    bottom = device.emulator.stack_top - STACK_BYTES
    device.emulator.write(bottom, PAINT * STACK_BYTES)
    buffer = device.call(entry, inputs, packet).buffer
    stack = device.emulator.read(bottom, STACK_BYTES)
    assert stack.startswith(PAINT * 64), "the stack overflowed"
    return stack, (buffer if entry == "seal" else packet)[-TAG_BYTES:]


def wiping(target: Target, image: Image, fault: Fault = Fault.NONE) -> None:
    """Fewer than 8 bytes of the dead stack, adjacent or not, depend on the key or the message."""
    for lengths in ((0, 0), (2, 19), (3, 12)):
        for name, group in calls(target, image, *lengths).items():
            results = []
            for call in group:
                with power_on(image, target.emulator, fault) as device:
                    results.append(dead_stack(device, *call))
            stacks, tags = zip(*results)
            # A place that holds the same byte of the packet's tag in every run is public.
            public = set(zip(*tags))
            left = [
                STACK_BYTES - at
                for at, values in enumerate(zip(*stacks))
                if len(set(values)) > 1 and values not in public
            ]
            require(len(left) < 8, f"{name} leaves secrets on the stack, at depths {left}")


def stack_bytes(target: Target, image: Image) -> int:
    """The deepest that any call writes."""
    depths = []
    for group in calls(target, image, 2, 19).values():
        with power_on(image, target.emulator) as device:
            depths.append(len(dead_stack(device, *group[-1])[0].lstrip(PAINT)))
    return max(depths)


def cost(target: Target, image: Image, ad_len: int, message_len: int) -> tuple[int, int]:
    """Of sealing, and of opening."""
    inputs = seeded(1, ad_len, message_len)
    with power_on(image, target.emulator) as device:
        sealed = device.seal(inputs)
        opened = device.open(inputs, sealed.buffer)
    require(sealed.accepted and opened.accepted, "a measured call failed")
    return sealed.cost, opened.cost
