//! Plays the gateway to `examples/firmware`, which runs under QEMU.

use grain_128aead::{Grain128Aead, Nonce, aead::KeyInit};
use std::{fs, path::Path, process::Command};

const SENSOR: &str = "examples/firmware/target/thumbv7m-none-eabi/debug/sensor";

/// What the sensor prints in one boot, with its storage in `folder`.
fn boot(folder: &Path) -> String {
    let output = Command::new("qemu-system-arm")
        .args(["-M", "mps2-an385", "-nographic", "-semihosting", "-kernel"])
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(SENSOR))
        .current_dir(folder)
        .output()
        .expect("qemu-system-arm is not installed");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The count and the temperature in each frame that the sensor sent.
fn readings(log: &str) -> Vec<(u64, i16)> {
    let cipher = Grain128Aead::new(b"an example key!!".into());
    let open = |frame| {
        let mut frame = hex::decode(frame).unwrap();
        let (nonce, packet) = frame.split_at_mut(12);
        let count = u64::from_be_bytes(nonce[4..].try_into().unwrap());
        let nonce = Nonce::try_from(&*nonce).unwrap();
        let reading = cipher.decrypt_slice(&nonce, b"thermometer 1", packet);
        (count, i16::from_be_bytes(reading.unwrap().try_into().unwrap()))
    };
    let sent = log.lines().filter_map(|line| line.strip_prefix("sent "));
    sent.map(open).collect()
}

fn verdicts(log: &str) -> Vec<&str> {
    log.lines().filter(|line| line.contains(": ")).collect()
}

#[test]
#[ignore = "needs QEMU, and `cargo build` in examples/firmware"]
fn the_host_opens_what_the_sensor_sealed_across_a_reboot() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sensor");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();

    let log = boot(&folder);
    assert_eq!(readings(&log), [(0, 2150), (1, 2162), (2, 2171)]);
    assert_eq!(verdicts(&log), ["refused: forged", "obeyed: sleep 60", "refused: replayed"]);

    let log = boot(&folder);
    assert_eq!(readings(&log), [(1000, 2150), (1001, 2162), (1002, 2171)]);
    assert_eq!(verdicts(&log), ["refused: forged", "refused: replayed", "refused: replayed"]);
}
