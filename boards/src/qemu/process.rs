//! The QEMU process: its command line, its output, and its end.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read},
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::{Remote, monitor::Monitor};
use crate::{Family, Image, Load, Output, Qemu, Stop, Variant};

const START_LIMIT: Duration = Duration::from_secs(30);

const ARGUMENTS: &str = "-S -display none -monitor none -nic none -no-reboot -gdb chardev:debugger \
    -mon chardev=events,mode=control -chardev stdio,id=console,mux=on,signal=off -serial chardev:console";

/// Output goes to files and not pipes, so that all of it can be read as soon as the processor stops.
pub struct Process {
    child: Child,
    program: String,
    console: File,
    errors: File,
    /// QEMU's own lines on standard error, as opposed to the firmware's.
    complaints: String,
    monitor: Option<Monitor>,
}

impl Process {
    /// Starts QEMU, and waits for its debug stub to answer.
    pub fn start(qemu: &Qemu, variant: &Variant, image: Option<&Image>) -> Result<(Self, Remote)> {
        // By the end of this function all its files are open, so it goes then, and an interrupt leaves nothing.
        let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
        let path = |name: &str| directory.path().join(name);
        let program = qemu.command[0].clone();

        let mut command = Command::new(&program);
        command.args(&qemu.command[1..]).args(&variant.arguments).args(ARGUMENTS.split(' '));
        let (debugger, events) = (listen(&mut command, "debugger")?, listen(&mut command, "events")?);
        command.args(["-icount", &format!("shift={},sleep=off", qemu.icount_shift)]);
        if qemu.counter.family() == Family::Arm {
            // This keeps the place of a reset. Elsewhere it would lose the status of a power-off.
            command.arg("-no-shutdown");
        }
        if qemu.counter.family() != Family::Power {
            command.args(["-semihosting-config", "enable=on,target=native,chardev=console"]);
        }
        if let Some(image) = image {
            fs::write(path("firmware"), if qemu.load == Load::FlatBios { image.flat()? } else { image.elf.clone() })?;
            command.arg(if qemu.load == Load::Kernel { "-kernel" } else { "-bios" }).arg(path("firmware"));
        }
        command.stdin(Stdio::null()).stdout(File::create(path("console"))?).stderr(File::create(path("errors"))?);
        end_with_parent(&mut command);
        // A terminal sends Ctrl-C to the whole group.
        #[cfg(unix)]
        if crate::interrupt::is_caught() {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let (console, errors) = (File::open(path("console"))?, File::open(path("errors"))?);
        let child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("{program} is not on the PATH; install QEMU{}", package_hint(&program)),
            _ => anyhow!("cannot start {program}: {error}"),
        })?;

        let mut process = Self { child, program, console, errors, complaints: String::new(), monitor: None };
        let remote = process.accept(&debugger).and_then(|stream| Remote::new(stream).ok());
        process.monitor = process.accept(&events).and_then(|stream| Monitor::new(stream, START_LIMIT).ok());
        match remote.filter(|_| process.monitor.is_some()) {
            Some(remote) => Ok((process, remote)),
            None => Err(process.failure()),
        }
    }

    /// Waits for QEMU to connect, for as long as it runs.
    fn accept(&mut self, listener: &TcpListener) -> Option<TcpStream> {
        let start = Instant::now();
        while start.elapsed() < START_LIMIT && self.child.try_wait().ok()?.is_none() {
            match listener.accept() {
                Ok((stream, _)) => return Some(stream),
                Err(_) => thread::sleep(Duration::from_millis(2)),
            }
        }
        None
    }

    /// Passes on what has been printed since the last call.
    pub fn drain(&mut self, output: &mut dyn FnMut(Output)) -> Result<()> {
        let (mut console, mut errors) = (Vec::new(), Vec::new());
        self.console.read_to_end(&mut console)?;
        self.errors.read_to_end(&mut errors)?;
        output(Output::Console(&console));
        for line in errors.split_inclusive(|&byte| byte == b'\n') {
            if line.starts_with(b"qemu") || self.complaints.contains("fatal") {
                self.complaints += &String::from_utf8_lossy(line);
            } else {
                output(Output::Errors(line));
            }
        }
        Ok(())
    }

    /// Waits for a QEMU that is ending, and says why it did.
    pub fn finish(&mut self, output: &mut dyn FnMut(Output)) -> Result<Stop> {
        let status = self.child.wait()?;
        self.drain(output)?;
        ensure!(
            !self.complaints.contains("Lockup"),
            "the core locked up: its fault handler faulted, or it has none; check that the firmware is linked for this board"
        );
        if self.monitor.as_mut().is_some_and(Monitor::saw_reset) {
            return Ok(Stop::Restart);
        }
        // QEMU catches the usual signals, and then gives status 0.
        let code = status.code().filter(|_| !self.complaints.contains("terminating on signal"));
        code.map(Stop::Exit).with_context(|| {
            format!("{} ended before the firmware did ({status})\n{}", self.program, self.complaints.trim_end())
        })
    }

    pub fn quit(&mut self) {
        self.monitor.iter_mut().for_each(Monitor::quit);
        let start = Instant::now();
        while start.elapsed() < START_LIMIT && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Says why QEMU did not start.
    fn failure(mut self) -> Error {
        self.end();
        let mut errors = Vec::new();
        _ = self.errors.read_to_end(&mut errors);
        let errors = String::from_utf8_lossy(&errors);
        anyhow!("{} did not start; check the board's [qemu] table\n{}", self.program, errors.trim_end())
    }

    fn end(&mut self) {
        // Both fail only if the process has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Gives QEMU a character device that connects to a new port.
fn listen(command: &mut Command, name: &str) -> Result<TcpListener> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on the loopback interface")?;
    let port = listener.local_addr()?.port();
    listener.set_nonblocking(true)?;
    command.args(["-chardev", &format!("socket,id={name},host=127.0.0.1,port={port},nodelay=on")]);
    Ok(listener)
}

fn package_hint(program: &str) -> &'static str {
    match program {
        "qemu-system-arm" => " (on Debian: apt install qemu-system-arm)",
        "qemu-system-riscv32" | "qemu-system-riscv64" => " (on Debian: apt install qemu-system-misc)",
        "qemu-system-ppc" | "qemu-system-ppc64" => " (on Debian: apt install qemu-system-ppc)",
        _ => "",
    }
}

/// `Drop` does not run when a signal ends Lathe, so the kernel is asked to end the child then.
#[cfg(target_os = "linux")]
fn end_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `prctl` is a plain system call, which is allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}

#[cfg(not(target_os = "linux"))]
fn end_with_parent(_: &mut Command) {}
