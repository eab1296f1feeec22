//! A web site on loopback that answers as a test tells it to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Instant;

type Pages = Box<dyn FnMut(&str) -> Vec<u8> + Send>;

pub struct Site {
    pub url: String,
    pages: Arc<Mutex<Pages>>,
    log: Arc<Mutex<Vec<(String, Instant)>>>,
    heads: Arc<Mutex<Vec<String>>>,
}

/// Makes an HTTP response. `headers` are whole lines.
pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let length = body.as_ref().len();
    let head =
        format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn page(html: impl AsRef<[u8]>) -> Vec<u8> {
    reply(200, "Content-Type: text/html\r\n", html)
}

impl Site {
    /// `pages` gives the answer for a path with its query. An empty answer is a 404.
    pub fn new(pages: impl FnMut(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self {
            url,
            pages: Arc::new(Mutex::new(Box::new(pages))),
            log: Arc::default(),
            heads: Arc::default(),
        };
        let (pages, log, heads) = (site.pages.clone(), site.log.clone(), site.heads.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty());
                let head = Vec::from_iter(head);
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                log.lock().unwrap().push((path.to_owned(), Instant::now()));
                heads.lock().unwrap().push(head.join("\n"));
                let answer = pages.lock().unwrap()(path);
                // The client may have given up.
                let _ = stream.write_all(&if answer.is_empty() { reply(404, "", "") } else { answer });
            }
        });
        site
    }

    pub fn change(&self, pages: impl FnMut(&str) -> Vec<u8> + Send + 'static) {
        *self.pages.lock().unwrap() = Box::new(pages);
    }

    /// Since the last call, but for robots.txt.
    pub fn visits(&self) -> Vec<(String, Instant)> {
        self.log.lock().unwrap().drain(..).filter(|(path, _)| path != "/robots.txt").collect()
    }

    /// The first line and the headers of each request since the last call.
    pub fn heads(&self) -> Vec<String> {
        std::mem::take(&mut self.heads.lock().unwrap())
    }

    pub fn paths(&self) -> Vec<String> {
        self.visits().into_iter().map(|(path, _)| path).collect()
    }
}
