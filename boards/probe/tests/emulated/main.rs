//! The real probe-rs path, through a probe that is backed by QEMU.

mod debug_module;
mod debug_unit;
mod probe;

use std::{
    env, fs,
    process::Command,
    sync::{Arc, Mutex},
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use lathe_boards::{
    Board, Counter, Emulator, Ending, Family, Firmware, Image, Log, Output, Platform, Variant,
    bench::{Benchmark, Unit},
    call::{Call, Plan, Subject, Tolerance},
    output_of,
    profile::{self, Profile},
};
use lathe_driver::{Level, NoIncludes};
use lathe_probe::{Chip, choose};
use probe::{EmulatedProbe, Port};
use probe_rs::{config::Registry, probe::Probe};

/// Like flash, it can only clear bits when it programs.
const ALGORITHM: &str = "b.w erase
    1: subs r1, #1; ldrb r3, [r0, r1]; ldrb r12, [r2, r1]; and r3, r12; strb r3, [r0, r1]; bne 1b; movs r0, #0; bx lr
    erase: mov r1, #0x400; mov r3, #0xff
    2: subs r1, #1; strb r3, [r0, r1]; bne 2b; movs r0, #0; bx lr";

fn board(counter: &str) -> Board {
    let an547 = include_str!("../../../builtin/an547.toml");
    Board::parse("an547.toml", &format!("{an547}[probe]\nchip = 'emulated-an547'\ncounter = '{counter}'")).unwrap()
}

fn firmware(board: &Board, body: &str) -> Image {
    let mut firmware = Firmware::new(board, Counter::Systick).unwrap();
    let source = format!(".syntax unified; .global main; .type main, %function; main: {body}");
    firmware.assemble("main.s", &source, &board.options()).unwrap();
    firmware.link().unwrap()
}

fn attach(board: &Board, image: Option<&Image>) -> Chip {
    attach_to_port(board, image).0
}

fn attach_to_port(wanted: &Board, image: Option<&Image>) -> (Chip, Arc<Mutex<dyn Port>>) {
    let algorithm = firmware(&board("systick"), ALGORITHM);
    let mut code = algorithm.flat().unwrap().split_off(algorithm.symbol("main").unwrap() as usize & !1);
    code.resize(64, 0);
    let mut registry = Registry::new();
    let chip = include_str!("chip.yaml").replace("CODE", &BASE64_STANDARD.encode(code));
    registry.add_target_family_from_yaml(&chip).unwrap();
    let traps = |trap: &[u8]| {
        let segments = image.iter().flat_map(|image| &image.segments);
        let places = segments.flat_map(|segment| segment.bytes.windows(trap.len()).zip(segment.address as u32..));
        places.filter(|(bytes, _)| *bytes == trap).map(|(_, address)| address).collect()
    };
    let emulator = Emulator::start(wanted, &Variant::default(), None).unwrap();
    let port: Arc<Mutex<dyn Port>> = match wanted.family() {
        Family::Arm => Arc::new(Mutex::new(debug_unit::DebugUnit::new(emulator, traps(&[0xab, 0xbe])).unwrap())),
        _ => Arc::new(Mutex::new(debug_module::DebugModule::new(emulator, traps(&[0x73, 0, 0x10, 0])).unwrap())),
    };
    let probe = Probe::from_specific_probe(Box::new(EmulatedProbe(port.clone())));
    (Chip::attach(wanted, probe, &registry).unwrap(), port)
}

/// The ending, the console's text and RTT's.
fn run_on(chip: &mut Chip, image: &Image, seconds: u64) -> (Ending, String, String) {
    let (mut console, mut rtt) = (Vec::<u8>::new(), Vec::<u8>::new());
    let mut collect = |output: Output| match output {
        Output::Rtt(bytes) => rtt.extend(bytes),
        Output::Console(bytes) | Output::Errors(bytes) => console.extend(bytes),
    };
    let ending = lathe_boards::run(&mut *chip.load(image).unwrap(), image, Duration::from_secs(seconds), &mut collect);
    (ending.unwrap(), String::from_utf8(console).unwrap(), String::from_utf8(rtt).unwrap())
}

fn run(body: &str, seconds: u64) -> (Ending, String, String) {
    let image = firmware(&board("systick"), body);
    run_on(&mut attach(&board("systick"), Some(&image)), &image, seconds)
}

/// Builds one of the programs beside this file with GCC.
fn compiled(compiler: &str, flags: &str) -> Image {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut gcc = Command::new(compiler);
    gcc.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/emulated/programs")).args(flags.split(' '));
    assert!(gcc.args(["-Os", "-o"]).arg(output.path()).status().unwrap().success());
    Image::parse(fs::read(output.path()).unwrap()).unwrap()
}

#[test]
fn a_newlib_program_gives_its_text_and_status() {
    let image =
        compiled("arm-none-eabi-gcc", "-mcpu=cortex-m3 --specs=nano.specs --specs=rdimon.specs -T an547.ld status.c");
    let ended = run_on(&mut attach(&board("systick"), Some(&image)), &image, 60);
    assert_eq!(ended, (Ending::Exit(3), "5 µs\n".into(), String::new()));
}

#[test]
fn risc_v_firmware_starts_from_ram() {
    for (name, flags) in [("virt-rv32", "-march=rv32imac -mabi=ilp32"), ("virt-rv64", "-march=rv64imac -mabi=lp64")] {
        let mut board = Board::find(name).unwrap();
        board.probe = Some(lathe_boards::Probe { chip: format!("emulated-{name}"), counter: Counter::Minstret });
        let memory = "-Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000";
        let flags =
            format!("{flags} -mcmodel=medany --specs=picolibc.specs --oslib=semihost --crt0=hosted {memory} status.c");
        let image = compiled("riscv64-unknown-elf-gcc", &flags);
        let ended = run_on(&mut attach(&board, Some(&image)), &image, 60);
        assert_eq!(ended, (Ending::Exit(3), "5 µs\n".into(), String::new()), "{name}");
    }
}

#[test]
fn a_burst_through_rtt_is_not_cut_and_the_mode_is_restored() {
    const TRIM_IF_FULL: [u8; 4] = [1, 0, 0, 0];
    let board = board("systick");
    for setup in ["-DAT_START", "-DLATER"] {
        let flags = format!("-mcpu=cortex-m3 --specs=nano.specs --specs=rdimon.specs -T an547.ld {setup} burst.c");
        let image = compiled("arm-none-eabi-gcc", &flags);
        let (mut chip, port) = attach_to_port(&board, Some(&image));
        assert_eq!(
            run_on(&mut chip, &image, 60),
            (Ending::Exit(0), String::new(), "0123456789".repeat(400)),
            "{setup}"
        );
        assert_eq!(port.lock().unwrap().read(image.symbol("_SEGGER_RTT").unwrap() + 44, 4).unwrap(), TRIM_IF_FULL);
    }
}

#[test]
fn text_that_is_printed_a_byte_at_a_time_stays_whole() {
    let body = "push {lr}; movs r0, #0xc2; bl lathe_putchar; movs r0, #0xb5; bl lathe_putchar; movs r0, #0; pop {pc}";
    assert_eq!(run(body, 60).1, "µ");
}

#[test]
fn a_reset_is_a_failure() {
    let reset = "ldr r0, =0xe000ed0c; ldr r1, =0x05fa0004; str r1, [r0]; dsb; b .";
    assert_eq!(run(reset, 60).0, Ending::Fault("reset".into()));
}

#[test]
fn firmware_is_flashed_and_gives_its_log_and_status() {
    let body = r#"push {r4, lr}; movs r0, #'h'; bl lathe_putchar; movs r0, #'i'; bl lathe_putchar
        ldr r1, =written; movs r0, #5; str r0, [r1]; movs r0, #7; pop {r4, pc}
        .data; .balign 4
        _SEGGER_RTT: .ascii "SEGGER RTT"; .space 6; .word 1, 0, 0, text, 16
        written: .word 0, 0, 0
        text: .ascii "hello, and more.""#;
    assert_eq!(run(body, 60), (Ending::Exit(7), "hi".into(), "hello".into()));
}

#[test]
#[ignore = "`cargo xtask rust-firmware` builds the firmware and runs this"]
fn defmt_frames_come_through_rtt_with_their_lines() {
    let image = Image::parse(fs::read(env::var_os("RTT_FIRMWARE").unwrap()).unwrap()).unwrap();
    let (strings, mut text) = (Log::strings(&image).unwrap(), Vec::new());
    let (mut log, mut chip) = (Log::new(&image, strings.as_ref()), attach(&board("systick"), Some(&image)));
    let mut show = |output: Output| log.show(output, &mut text);
    let ending = lathe_boards::run(&mut *chip.load(&image).unwrap(), &image, Duration::from_secs(60), &mut show);
    assert_eq!(ending.unwrap(), Ending::Exit(0));
    let text = String::from_utf8(text).unwrap();
    assert!(
        log.has_rtt() && text.starts_with("INFO the ramp's energy is 38554 (") && text.contains("main.rs:"),
        "{text}"
    );
}

#[test]
fn faults_and_hangs_name_their_place() {
    assert_eq!(run("nop; udf 0", 60).0, Ending::Fault("undefined instruction at main+0x2".into()));
    assert_eq!(run("b .", 2).0, Ending::Hang("main+0x0".into()));
}

#[test]
fn samples_fall_in_the_function_that_runs() {
    let arm = board("systick");
    let mut risc_v = Board::find("virt-rv32").unwrap();
    risc_v.probe = Some(lathe_boards::Probe { chip: "emulated-virt-rv32".into(), counter: Counter::Minstret });
    let flags = "-march=rv32imac -mabi=ilp32 -nostdlib -Wl,-e,spin,-Ttext=0x80000000 spin.c";
    let images =
        [firmware(&arm, "nop; .global spin; spin: adds r0, #1; b spin"), compiled("riscv64-unknown-elf-gcc", flags)];
    for (board, image) in [arm, risc_v].iter().zip(&images) {
        let recording = attach(board, Some(image)).sample(image, Duration::from_secs(3), &mut |_| {}).unwrap();
        assert!(matches!(&recording.ending, Ending::Hang(place) if place.starts_with("spin")), "{}", recording.ending);
        let table = profile::table(&Profile::of("spin.elf", board.name.clone(), image, &recording).unwrap(), None);
        let hottest = table.lines().skip_while(|line| !line.ends_with("function")).nth(1).unwrap();
        assert!(table.starts_with("Samples of") && hottest.ends_with("  spin"), "{table}");
    }
}

fn bench(counter: &str) -> anyhow::Result<Benchmark> {
    let board = board(counter);
    let builds = [Level::O0, Level::O1].map(|level| {
        let mut options = board.options();
        options.level = level;
        let source = include_bytes!("../../../../firmware/dsp/cortex-m55/hand.s");
        let object = output_of(lathe_driver::assemble("hand.s", source, &options, &mut NoIncludes)).unwrap();
        Subject { name: format!("{level:?}"), objects: vec![("hand.o".into(), object)], reads_ahead: false }
    });
    let call = Call::parse("sum_u8_hand(in u8[n], n) -> u32", board.target)?;
    let plan = Plan::plain(&board, &call, &["n=160".parse()?])?;
    Benchmark::measure(&plan, &builds, Tolerance::Exact, &mut attach(&board, None))
}

#[test]
fn bench_counts_cycles_less_the_overhead() {
    let benchmark = bench("systick").unwrap();
    assert_eq!(benchmark.unit, Unit::Cycles);
    // Ten trips of six instructions and four more, at 4.096 ticks each.
    assert!(benchmark.builds[0].counts[0].abs_diff(262) <= 1, "{benchmark:?}");
    assert!(benchmark.builds[1].counts[0] < 200, "{benchmark:?}");
}

#[test]
fn a_counter_that_stands_still_is_an_error() {
    assert!(bench("dwt").unwrap_err().to_string().starts_with("the dwt counter stands still"));
}

#[test]
fn firmware_for_another_chip_is_refused() {
    let image = firmware(&Board::find("ra8").unwrap(), "bx lr");
    let error = attach(&board("systick"), None).flash(&image).unwrap_err();
    assert_eq!(error.to_string(), "the firmware does not fit the emulated-an547; link it for this board");
}

#[test]
fn real_boards_lie_within_their_chips_memory() {
    let registry = Registry::from_builtin_families();
    for board in ["stm32n6", "ra8"].map(|name| Board::find(name).unwrap()) {
        let chip = registry.get_target_by_name(&board.probe.unwrap().chip).unwrap();
        for region in [board.memory.code.range(), board.memory.data.range()] {
            assert!(chip.memory_map.iter().any(|it| it.contains(region.start) && it.contains(region.end - 1)));
        }
    }
}

#[test]
fn exactly_one_probe_must_match() {
    assert_eq!(choose(&["a".into()], None).unwrap(), 0);
    assert!(choose(&[], None).unwrap_err().to_string().starts_with("no debug probe was found; check its cable"));
    assert!(choose(&["a".into(), "b".into()], None).unwrap_err().to_string().ends_with("choose one:\n  a\n  b"));
}
