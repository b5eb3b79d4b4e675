//! Running a test in a process of its own.

use std::process::Command;

/// Runs `test` in a copy of this process, which `command` starts once it is given the arguments.
pub fn in_child(mut command: Command, test: impl FnOnce()) {
    if std::env::var_os("MLP_TEST_CHILD").is_some() {
        return test();
    }
    let thread = std::thread::current();
    command
        .args(["--exact", thread.name().unwrap(), "--test-threads=1"])
        .env("MLP_TEST_CHILD", "1");
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(report.contains("1 passed"), "{report}");
}

/// A command that starts this program after some lines of shell.
pub fn after(script: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{script}; exec \"$0\" \"$@\"")])
        .arg(std::env::current_exe().unwrap());
    command
}
