//! Turns the target, and any `--cfg grain_backend`, into the cfgs that the source tests.

use std::env;

fn main() {
    let pinned = target_cfg("GRAIN_BACKEND");
    let architecture = target_cfg("TARGET_ARCH");
    let features = target_cfg("TARGET_FEATURE");
    // Kernels and boot loaders are built without vector registers, and must not touch them.
    let has = |feature| features.split(',').any(|enabled| enabled == feature);
    let x86 = architecture == "x86_64" && has("sse2");
    let neon = architecture == "aarch64" && has("neon") && target_cfg("TARGET_ENDIAN") == "little";

    let backends =
        [("avx512", x86), ("avx2", x86), ("neon", neon), ("portable", true), ("compact", true)];
    if !pinned.is_empty() && !backends.contains(&(&pinned, true)) {
        let offered: Vec<_> = backends.iter().filter(|b| b.1).map(|b| b.0).collect();
        println!("cargo::error=grain_backend is {pinned:?}, but this target offers {offered:?}");
    }

    let wide = match pinned.as_str() {
        "" => target_cfg("TARGET_POINTER_WIDTH") == "64" || x86,
        name => name != "compact",
    };
    let wanted = |name| pinned.is_empty() || pinned == name;
    declare("wide", wide);
    declare("x86", x86 && (wanted("avx2") || wanted("avx512")));
    declare("avx2", x86 && wanted("avx2"));
    declare("avx512", x86 && wanted("avx512"));
    declare("neon", neon && wanted("neon"));

    let target = env::var("TARGET").unwrap_or_default();
    let level = env::var("OPT_LEVEL").unwrap_or_default();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let armv7m = target.starts_with("thumbv7m-") || target.starts_with("thumbv7em-");
    let thumb2 = armv7m || target.starts_with("thumbv8m.main-");
    let narrow = architecture == "avr" || architecture == "msp430";
    declare("thumb2", thumb2);
    declare("narrow", narrow);
    // Forced inlining without the optimizer would make frames too large for a microcontroller.
    declare("optimized", level != "0");
    // The kinds of core whose stack frames `.ci/firmware` measures.
    let microcontroller = target_cfg("TARGET_OS") == "none"
        && (narrow || thumb2 || target.starts_with("thumbv6m-") || architecture == "riscv32");
    declare("measured_frames", microcontroller && level != "0" && level != "1");
    declare("small", level == "s" || level == "z");
    declare("serial", narrow || level == "z");
    // Cortex-M3 and M4 document their timings. The M7 shares a target with them, and does not.
    declare("fixed_time_multiply", armv7m && !flags.contains("cortex-m7"));
    // The masked cipher's Thumb-2 gadgets rely on the optimizer to pick their immediates.
    declare("gadgets", thumb2 && level != "0");

    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CARGO_CFG_GRAIN_BACKEND");
}

fn target_cfg(name: &str) -> String {
    env::var(format!("CARGO_CFG_{name}")).unwrap_or_default()
}

fn declare(name: &str, enabled: bool) {
    println!("cargo::rustc-check-cfg=cfg({name})");
    if enabled {
        println!("cargo::rustc-cfg={name}");
    }
}
