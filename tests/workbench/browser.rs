//! Headless Chromium, driven by WebDriver. Each step waits for its element, and for the page's requests to end.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::Agent;

use crate::server::{PASSWORD, Server, agent, eventually};

/// WebDriver's codes.
pub mod key {
    pub const BACKSPACE: &str = "\u{E003}";
    pub const ENTER: &str = "\u{E007}";
    pub const CONTROL: &str = "\u{E009}";
    pub const ALT: &str = "\u{E00A}";
    pub const ESCAPE: &str = "\u{E00C}";
    pub const SPACE: &str = "\u{E00D}";
    pub const END: &str = "\u{E010}";
    pub const LEFT: &str = "\u{E012}";
    pub const RIGHT: &str = "\u{E014}";
    pub const DOWN: &str = "\u{E015}";
    pub const DELETE: &str = "\u{E017}";
}

/// The member by which WebDriver names an element.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const IS_IDLE: &str =
    "document.readyState === 'complete' && (!document.body.ariaBusy || !!window.network?.held)";
/// What keeps a screen from working on a laptop, or with a screen reader.
const FLAWS: &str = "
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const isNamed = (it) => it.ariaLabel || it.hasAttribute('aria-labelledby') || it.labels?.length
        || (it.matches('a, button') && it.textContent.trim());
    const root = document.documentElement;
    return [
        ...shown('a[href], button, input, select, textarea').filter((it) => !isNamed(it)).map((it) => 'no label: ' + it.outerHTML),
        ...shown('img:not([alt])').map((it) => 'no alt: ' + it.outerHTML),
        ...(root.scrollWidth > innerWidth || root.scrollHeight > innerHeight ? ['larger than the window'] : []),
        ...(document.querySelectorAll('h1').length === 1 ? [] : ['not one h1']),
    ];";

/// What keeps a screen from working on a phone: a page wider than the window, or a link or title that is cut off.
const PHONE_FLAWS: &str = "
    const all = [...document.querySelectorAll('.top a, .context :is(a, select), h1, .pane > header > *, dialog[open]')];
    const isOut = (box) => box.left < -1 || box.right > innerWidth + 1;
    const isCut = (it) => isOut(it.getBoundingClientRect()) || (it.matches('h1:not(.unseen)') && it.offsetHeight > 3 * it.offsetWidth);
    return [
        ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the window'] : []),
        ...all.filter((it) => it.checkVisibility() && isCut(it)).map((it) => 'cut off: ' + it.outerHTML.slice(0, 200)),
    ];";
/// Puts a network that can fail between the page and the server. It lasts until the page is left.
const NETWORK: &str = "
    if (!window.network) {
        const [network, send] = [window.network = { toLose: 0, isOffline: false, held: null }, window.fetch];
        window.fetch = async (url, request) => {
            if (network.isOffline) throw new TypeError('offline');
            const answer = await send(url, request);
            if (request?.method !== 'POST') return answer;
            await network.held?.promise;
            if (network.toLose === 0) return answer;
            network.toLose -= 1;
            throw new TypeError('the answer is lost');
        };
    }";
/// How many answers have to be lost in a row until the page gives up, and tells the user.
pub const TRIES: usize = 3;

pub struct Browser {
    driver: Child,
    agent: Agent,
    session: String,
    origin: String,
    expected_refusals: RefCell<Vec<u16>>,
    /// The folder for the browser's profile and its downloads.
    pub folder: TempDir,
}

impl Browser {
    pub fn open(server: &Server, path: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let (driver, port) = start_driver(folder.path());
        let (session, origin) = (format!("http://127.0.0.1:{port}/session"), server.url(""));
        let mut browser =
            Self { driver, agent: agent(), session, origin, expected_refusals: RefCell::default(), folder };
        let started = browser.command("", capabilities(browser.folder.path())).unwrap();
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.resize(1366, 768);
        browser.go(path);
        browser
    }

    #[track_caller]
    pub fn go(&self, path: &str) {
        self.command("/url", json!({ "url": format!("{}{path}", self.origin) })).unwrap();
        self.wait("true");
    }

    #[track_caller]
    pub fn back(&self) {
        self.command("/back", json!({})).unwrap();
        self.wait("true");
    }

    #[track_caller]
    pub fn reload(&self) {
        self.command("/refresh", json!({})).unwrap();
        self.wait("true");
    }

    /// Gives a parameter of the page's address, or an empty text.
    #[track_caller]
    pub fn parameter(&self, name: &str) -> String {
        self.wait("true");
        let value = self.run(&format!("return new URLSearchParams(location.search).get({})", json!(name)));
        value.as_str().unwrap_or_default().to_owned()
    }

    /// Signs in to an account that `Project::add_user` made. The browser must be on the sign-in page.
    #[track_caller]
    pub fn sign_in(&self, name: &str) {
        self.fill("#name", name);
        self.fill("#password", &format!("{PASSWORD}{}", key::ENTER));
        self.see(".top .user", name);
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.script(script, json!([])).unwrap()
    }

    #[track_caller]
    pub fn wait(&self, condition: &str) {
        eventually(|| {
            match self.script(&format!("return {IS_IDLE} && Boolean({condition})"), json!([]))? {
                Value::Bool(true) => Ok(()),
                _ => Err(format!("it never holds that {condition}\n{}", self.page_text())),
            }
        });
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_text(selector, "");
    }

    #[track_caller]
    pub fn click_text(&self, selector: &str, text: &str) {
        eventually(|| {
            let element = self.find(selector, text)?;
            // WebDriver takes an element beneath a pane's header or footer to be in view.
            let uncover = |_: &String| {
                drop(self.script("arguments[0].scrollIntoView({ block: 'center' })", json!([element])))
            };
            self.act(&element, "click", json!({})).inspect_err(uncover)
        });
    }

    #[track_caller]
    pub fn double_click(&self, selector: &str) {
        self.double_click_text(selector, "");
    }

    /// Clicks twice, before the first click's answer has come.
    #[track_caller]
    pub fn double_click_text(&self, selector: &str, text: &str) {
        let point = self.point_of(selector, text);
        self.hold_answers();
        self.click_at(&point, 1);
        self.click_at(&point, 2);
        self.release_answers();
    }

    /// Double-clicks on so quick a server that the screen has been drawn anew before the second click.
    #[track_caller]
    pub fn slow_double_click_text(&self, selector: &str, text: &str) {
        let point = self.point_of(selector, text);
        self.click_at(&point, 1);
        self.wait("true");
        self.click_at(&point, 2);
    }

    /// The next `count` POSTs reach the server, but their answers do not come back. See [`TRIES`].
    #[track_caller]
    pub fn lose_answers(&self, count: usize) {
        self.run(&format!("{NETWORK} network.toLose = {count}"));
    }

    /// While the page is offline, none of its requests reaches the server.
    #[track_caller]
    pub fn set_offline(&self, is_offline: bool) {
        self.run(&format!("{NETWORK} network.isOffline = {is_offline}"));
    }

    /// Keeps the answers to POSTs back until `release_answers`. Meanwhile, steps do not wait for the page's requests.
    #[track_caller]
    pub fn hold_answers(&self) {
        self.run(&format!("{NETWORK} network.held = Promise.withResolvers()"));
    }

    #[track_caller]
    pub fn release_answers(&self) {
        self.run("if (window.network) { network.held?.resolve(); network.held = null; }");
    }

    /// Types over what the field holds.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        // U+E000 lets go of Control.
        let keys = format!("{}a\u{E000}{}{text}", key::CONTROL, key::BACKSPACE);
        eventually(|| self.act(&self.find(selector, "")?, "value", json!({ "text": keys })));
    }

    #[track_caller]
    pub fn choose(&self, selector: &str, value: &str) {
        self.click(&format!("{selector} option[value={}]", json!(value)));
    }

    #[track_caller]
    pub fn upload(&self, selector: &str, file: &Path) {
        eventually(|| self.act(&self.find(selector, "")?, "value", json!({ "text": file })));
    }

    /// Holds these keys down together, wherever the focus is.
    #[track_caller]
    pub fn press(&self, keys: &[&str]) {
        self.wait("true");
        let down = keys.iter().map(|key| json!({ "type": "keyDown", "value": key }));
        let up = keys.iter().rev().map(|key| json!({ "type": "keyUp", "value": key }));
        let actions = json!([{ "type": "key", "id": "keys", "actions": Vec::from_iter(down.chain(up)) }]);
        self.command("/actions", json!({ "actions": actions })).unwrap();
    }

    /// Holds these keys down until the last has repeated twice, with time for each answer to come.
    #[track_caller]
    pub fn hold(&self, keys: &[&str]) {
        let send = |kind: &str, key: &str| {
            self.wait("true");
            let actions =
                json!([{ "type": "key", "id": "keys", "actions": [{ "type": kind, "value": key }] }]);
            self.command("/actions", json!({ "actions": actions })).unwrap();
        };
        // ChromeDriver does not mark a second `keyDown` as a repeat, so the page is told that it is one.
        keys.iter().for_each(|key| send("keyDown", key));
        self.run(
            "window.repeat = Object.getOwnPropertyDescriptor(KeyboardEvent.prototype, 'repeat');
             Object.defineProperty(KeyboardEvent.prototype, 'repeat', { get: () => true, configurable: true })",
        );
        (0..2).for_each(|_| send("keyDown", keys.last().unwrap()));
        self.run("Object.defineProperty(KeyboardEvent.prototype, 'repeat', window.repeat)");
        keys.iter().rev().for_each(|key| send("keyUp", key));
    }

    /// Drags from the middle of one element to the middle of another.
    #[track_caller]
    pub fn drag(&self, from: &str, to: &str) {
        let (from, to) = eventually(|| Ok((self.find(from, "")?, self.find(to, "")?)));
        let move_to = |origin: &Value, x: i32| json!({ "type": "pointerMove", "origin": origin, "x": x, "y": 0, "duration": 50 });
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        let steps = [move_to(&from, 0), down, move_to(&from, 10), move_to(&to, 10), move_to(&to, 0), up];
        self.command(
            "/actions",
            json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }),
        )
        .unwrap();
    }

    /// Waits for such an element with this in its text or its value.
    #[track_caller]
    pub fn see(&self, selector: &str, text: &str) {
        eventually(|| self.find(selector, text));
    }

    #[track_caller]
    pub fn gone(&self, selector: &str) {
        self.wait(&format!(
            "![...document.querySelectorAll({})].some((it) => it.checkVisibility())",
            json!(selector)
        ));
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let script =
            "const [it] = arguments; return it.matches('input, textarea, select') ? it.value : it.innerText";
        eventually(|| self.script(script, json!([self.find(selector, "")?]))).as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn count(&self, selector: &str) -> usize {
        self.wait("true");
        self.run(&format!("return document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
            as usize
    }

    /// Checks the screen's labels and size, and saves it if GALLEY_SCREENSHOTS names a folder.
    #[track_caller]
    pub fn screenshot(&self, name: &str) {
        self.wait("[...document.images].every((image) => image.complete || image.loading === 'lazy')");
        self.save(name);
        assert_eq!(self.run(FLAWS), json!([]), "{name}");
    }

    /// Checks the screen at a phone's width, and saves it if GALLEY_SCREENSHOTS names a folder.
    #[track_caller]
    pub fn check_phone(&self, name: &str) {
        self.resize(390, 844);
        self.wait("innerWidth === 390");
        self.save(&format!("{name}-phone"));
        assert_eq!(self.run(PHONE_FLAWS), json!([]), "{name}");
        self.resize(1366, 768);
    }

    /// Chromium logs each answer of this status as an error.
    pub fn expect_refusal(&self, status: u16) {
        self.expected_refusals.borrow_mut().push(status);
    }

    fn resize(&self, width: u32, height: u32) {
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.dev_tools("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Brings an element into view, and gives its middle.
    #[track_caller]
    fn point_of(&self, selector: &str, text: &str) -> Value {
        let script = "const [it] = arguments; it.scrollIntoView({ block: 'center' });
            const box = it.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2]";
        eventually(|| self.script(script, json!([self.find(selector, text)?])))
    }

    /// `count` is 2 for the second click of a double click.
    fn click_at(&self, point: &Value, count: u8) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({ "type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": count });
            self.dev_tools("Input.dispatchMouseEvent", event);
        }
    }

    fn dev_tools(&self, command: &str, parameters: Value) {
        self.command("/goog/cdp/execute", json!({ "cmd": command, "params": parameters })).unwrap();
    }

    fn save(&self, name: &str) {
        let Some(folder) = env::var_os("GALLEY_SCREENSHOTS") else { return };
        if let Ok(Value::String(png)) =
            value_of(self.agent.get(format!("{}/screenshot", self.session)).call())
        {
            fs::create_dir_all(&folder).unwrap();
            fs::write(Path::new(&folder).join(format!("{name}.png")), BASE64_STANDARD.decode(png).unwrap())
                .unwrap();
        }
    }

    fn find(&self, selector: &str, text: &str) -> Result<Value, String> {
        let script = format!(
            "const [selector, text] = arguments;
             const isShown = (it) => (it.closest('select') ?? it).checkVisibility();
             const has = (it) => it.textContent.includes(text) || String(it.value ?? '').includes(text);
             return {IS_IDLE} && [...document.querySelectorAll(selector)].find((it) => isShown(it) && has(it));"
        );
        let found = self.script(&script, json!([selector, text]))?;
        if found.is_object() {
            Ok(found)
        } else {
            Err(format!("no `{selector}` has `{text}`\n{}", self.page_text()))
        }
    }

    fn page_text(&self) -> String {
        let text =
            self.script("return location.href + '\\n' + document.body.innerText.slice(0, 3000)", json!([]));
        text.unwrap_or_default().as_str().unwrap_or_default().to_owned()
    }

    fn act(&self, element: &Value, action: &str, body: Value) -> Result<Value, String> {
        self.command(&format!("/element/{}/{action}", element[ELEMENT].as_str().unwrap()), body)
    }

    fn script(&self, script: &str, arguments: Value) -> Result<Value, String> {
        self.command("/execute/sync", json!({ "script": script, "args": arguments }))
    }

    fn command(&self, path: &str, body: Value) -> Result<Value, String> {
        value_of(
            self.agent
                .post(format!("{}{path}", self.session))
                .content_type("application/json")
                .send(body.to_string()),
        )
    }

    fn console_errors(&self) -> Vec<String> {
        let log = self
            .command("/se/log", json!({ "type": "browser" }))
            .unwrap_or_else(|error| json!([{ "message": error }]));
        let expected = self.expected_refusals.borrow();
        let is_expected =
            |message: &str| expected.iter().any(|it| message.contains(&format!("a status of {it}")));
        let messages = log.as_array().into_iter().flatten().filter_map(|entry| entry["message"].as_str());
        messages.filter(|message| !is_expected(message)).map(str::to_owned).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let errors = self.console_errors();
        if thread::panicking() {
            eprintln!("the console: {errors:#?}");
            self.save("failure");
        }
        let _ = self.agent.delete(&self.session).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
        assert!(thread::panicking() || errors.is_empty(), "the console has errors: {errors:#?}");
    }
}

fn start_driver(folder: &Path) -> (Child, u16) {
    let mut command = Command::new("chromedriver");
    command.arg("--port=0").env("TMPDIR", folder).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut driver = command.spawn().expect("chromedriver is on the PATH");
    let mut printed = BufReader::new(driver.stdout.take().unwrap());
    let port_in =
        |line: String| line.split("successfully on port ").nth(1)?.trim_end_matches('.').parse().ok();
    let port = (&mut printed).lines().map_while(Result::ok).find_map(port_in).expect("chromedriver starts");
    thread::spawn(move || io::copy(&mut printed, &mut io::sink()));
    (driver, port)
}

fn capabilities(folder: &Path) -> Value {
    let mut arguments = vec![
        "--headless=new",
        "--window-size=1366,900",
        "--lang=en-GB",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ];
    // Chromium's sandbox refuses to run as root.
    if cfg!(unix) && crate::support::succeed(Command::new("id").arg("-u")).trim() == "0" {
        arguments.push("--no-sandbox");
    }
    let options = json!({ "args": arguments, "prefs": { "download.default_directory": folder } });
    json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "SEVERE" } } } })
}

fn value_of(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, String> {
    let mut response = response.map_err(|error| error.to_string())?;
    let body = response.body_mut().read_to_vec().map_err(|error| error.to_string())?;
    let value = serde_json::from_slice::<Value>(&body).map_err(|error| error.to_string())?["value"].take();
    if response.status().is_success() { Ok(value) } else { Err(value["message"].to_string()) }
}
