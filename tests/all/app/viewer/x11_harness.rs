//! Runs the viewer on a private Xvfb server, sends it input events and captures its output.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use image::RgbaImage;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, MapState, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::app::TestDirectory;

/// Long enough that only a hang exceeds it.
const TIMEOUT: Duration = Duration::from_secs(180);

/// Polls `predicate` until it is true. `condition` describes it in the timeout message.
#[track_caller]
pub fn wait_until(condition: &str, mut predicate: impl FnMut() -> bool) {
    wait_for_value(condition, || predicate().then_some(()));
}

/// Calls `poll` until it returns a value. `condition` describes it in the timeout message.
#[track_caller]
pub fn wait_for_value<T>(condition: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < TIMEOUT, "timed out after {TIMEOUT:?} waiting for {condition}");
        thread::sleep(Duration::from_millis(40));
    }
}

/// A child process that is terminated on drop.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // Send SIGTERM rather than SIGKILL, so that Xvfb removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().unwrap();
            self.0.wait().unwrap();
        }
    }
}

pub struct ViewerHarness<'a> {
    viewer: ChildGuard,
    log_lines: Receiver<String>,
    directory: &'a TestDirectory,
    display: String,
    window: u32,
    connection: RustConnection,
    _window_manager: ChildGuard,
    _server: ChildGuard,
}

impl<'a> ViewerHarness<'a> {
    /// Opens `scene.toml`, paused, in a window of 720 x 400 points. `scale_factor` is in pixels per point.
    pub fn new(directory: &'a TestDirectory, scale_factor: u32) -> Self {
        Self::with_arguments(directory, scale_factor, &[])
    }

    /// As [`Self::new`], with further arguments for `cowlick view`.
    pub fn with_arguments(directory: &'a TestDirectory, scale_factor: u32, arguments: &[&str]) -> Self {
        let options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"];
        let server = Command::new("Xvfb").args(options).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = ChildGuard(server.expect("cannot start Xvfb"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let (connection, _) = x11rb::connect(Some(&display)).unwrap();
        let make_client_command = |program: &str| {
            let mut command = directory.create_command(program);
            command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
            command
        };
        let mut window_manager = make_client_command("openbox");
        window_manager.args(["--sm-disable", "--startup", "touch managed"]).env("HOME", directory.get_path(""));
        window_manager.stdout(Stdio::null()).stderr(Stdio::null());
        let window_manager = ChildGuard(window_manager.spawn().expect("cannot start openbox"));
        wait_until("the window manager to start", || directory.get_path("managed").exists());

        let mut viewer = make_client_command(env!("CARGO_BIN_EXE_cowlick"));
        viewer.args("view scene.toml --paused --size 720x400 --raster compute".split(' ')).args(arguments);
        let viewer = viewer.env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string()).stderr(Stdio::piped()).spawn();
        let mut viewer = ChildGuard(viewer.unwrap());
        let stderr = BufReader::new(viewer.0.stderr.take().unwrap());
        let (sender, log_lines) = mpsc::channel();
        thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line).ok()));

        let mut harness = Self {
            viewer,
            log_lines,
            directory,
            display,
            window: 0,
            connection,
            _window_manager: window_manager,
            _server: server,
        };
        harness.wait_for_log_line("opened scene.toml");
        harness.window = harness.run_xdotool("search --sync --onlyvisible --name cowlick").trim().parse().unwrap();
        harness.run_xdotool("windowactivate --sync WINDOW");
        harness.take_screenshot();
        harness
    }

    /// Waits for a line of standard error that starts with `prefix`, and returns the rest of it. Any other error line
    /// fails the test.
    #[track_caller]
    pub fn wait_for_log_line(&self, prefix: &str) -> String {
        loop {
            let line = self
                .log_lines
                .recv_timeout(TIMEOUT)
                .unwrap_or_else(|error| panic!("no log line starts with {prefix:?}: {error}"));
            println!("{line}");
            match line.strip_prefix(prefix) {
                Some(rest) => return rest.into(),
                None => assert!(!line.starts_with("error"), "{line}"),
            }
        }
    }

    /// Runs xdotool, whose events arrive like those of a real device. `WINDOW` in `arguments` becomes the window ID.
    pub fn run_xdotool(&self, arguments: &str) -> String {
        let arguments = arguments.replace("WINDOW", &self.window.to_string());
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("cannot start xdotool");
        assert!(output.status.success(), "xdotool {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn move_pointer(&self, [x, y]: [u32; 2]) {
        self.run_xdotool(&format!("mousemove --window WINDOW {x} {y}"));
    }

    pub fn drag(&self, button: u32, from: [u32; 2], to: [u32; 2]) {
        self.move_pointer(from);
        self.run_xdotool(&format!("mousedown {button}"));
        self.move_pointer(to);
        self.run_xdotool(&format!("mouseup {button}"));
    }

    /// Presses the screenshot key, and reads the file.
    #[track_caller]
    pub fn take_screenshot(&self) -> RgbaImage {
        self.run_xdotool("key p");
        image::open(self.directory.get_path(&format!("cowlick-{}", self.wait_for_log_line("saved cowlick-"))))
            .unwrap()
            .into_rgba8()
    }

    /// Captures the window's contents from the X server, UI included.
    pub fn capture_window(&self) -> RgbaImage {
        // GetImage fails while the window manager is still mapping or resizing the window.
        let (size, pixels) = wait_for_value("GetImage to succeed", || {
            let size = self.connection.get_geometry(self.window).unwrap().reply().unwrap();
            let request =
                self.connection.get_image(ImageFormat::Z_PIXMAP, self.window, 0, 0, size.width, size.height, u32::MAX);
            Some((size, request.unwrap().reply().ok()?.data))
        });
        let pixels = pixels.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]).collect();
        RgbaImage::from_raw(size.width.into(), size.height.into(), pixels).unwrap()
    }

    pub fn get_title(&self) -> String {
        self.run_xdotool("getwindowname WINDOW").trim().into()
    }

    pub fn is_viewable(&self) -> bool {
        self.connection.get_window_attributes(self.window).unwrap().reply().unwrap().map_state == MapState::VIEWABLE
    }

    /// Drops a file on the window with the XDND protocol, from a source window of its own, as a file manager does.
    pub fn drop_file(&self, name: &str) {
        let connection = &self.connection;
        let source = connection.generate_id().unwrap();
        let root = connection.setup().roots[0].root;
        connection
            .create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &CreateWindowAux::new())
            .unwrap();
        connection.set_selection_owner(source, self.intern_atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        self.send_client_message("XdndEnter", [source, 5 << 24, self.intern_atom("text/uri-list"), 0, 0]);
        self.send_client_message("XdndPosition", [source, 0, 0, 0, self.intern_atom("XdndActionCopy")]);
        let request = wait_for_value("a SelectionRequest event", || {
            if let Event::SelectionRequest(request) = connection.poll_for_event().unwrap()? {
                Some(request)
            } else {
                None
            }
        });
        let uri_list = format!("file://{}\r\n", self.directory.get_path(name).display()).replace(' ', "%20");
        connection
            .change_property8(
                PropMode::REPLACE,
                request.requestor,
                request.property,
                request.target,
                uri_list.as_bytes(),
            )
            .unwrap();
        let notification = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: request.target,
            property: request.property,
        };
        connection.send_event(false, request.requestor, EventMask::NO_EVENT, notification).unwrap();
        self.send_client_message("XdndDrop", [source, 0, 0, 0, 0]);
    }

    /// Sends `WM_DELETE_WINDOW`, as the window manager's close button does.
    pub fn send_close_request(&self) {
        self.send_client_message("WM_PROTOCOLS", [self.intern_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    /// Waits for the viewer to exit, and asserts success and no error from it or from the validation layer.
    pub fn assert_clean_exit(mut self) {
        let status = wait_for_value("the viewer to exit", || self.viewer.0.try_wait().unwrap());
        let remaining_lines: Vec<String> = self.log_lines.iter().collect();
        assert!(
            status.success() && !remaining_lines.iter().any(|line| line.starts_with("error")),
            "{status}: {remaining_lines:?}"
        );
    }

    fn intern_atom(&self, name: &str) -> u32 {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn send_client_message(&self, message_type: &str, data: [u32; 5]) {
        let message = ClientMessageEvent::new(32, self.window, self.intern_atom(message_type), data);
        self.connection.send_event(false, self.window, EventMask::NO_EVENT, message).unwrap();
        self.connection.flush().unwrap();
    }
}
