//! An X server of a test's own, with a real pointer and keyboard.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::*;

const NEEDED: &str = "the window tests need Xvfb and xdotool (Debian: xvfb xdotool libxkbcommon-x11-0)";

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    display: String,
    _server: Process,
}

impl Desktop {
    pub fn new() -> Self {
        resources();
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"])
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Process(server.expect(NEEDED));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    pub fn start(&self, program: &mut Command) -> Process {
        program.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        Process(program.spawn().unwrap())
    }

    /// What it prints, if it succeeds.
    pub fn xdotool(&self, arguments: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        let output = command.env("DISPLAY", &self.display).args(arguments.split(' ')).output().expect(NEEDED);
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    /// Waits for a window whose title matches, and gives its number.
    pub fn titled(&self, title: &str) -> String {
        eventually(&format!("the title {title}"), || self.xdotool(&format!("search --name {title}")))
    }
}
