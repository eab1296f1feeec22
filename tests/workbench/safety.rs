//! Roles, Host and Origin, limits and TLS.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;

use galley_workbench::{Role, Route, routes};
use serde_json::json;

use crate::server::{PASSWORD, PATIENCE, Server, eventually};
use crate::support::{Project, succeed};

/// Returns the route's path, with 1 in place of each parameter.
fn path_of(route: &Route) -> String {
    route
        .path
        .split('/')
        .map(|part| if part.starts_with('{') { "1" } else { part })
        .collect::<Vec<_>>()
        .join("/")
}

/// The status of a request that is written out by hand.
fn status_of(server: &Server, request: &str) -> u16 {
    let mut stream = TcpStream::connect(server.url("").trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    BufReader::new(stream).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn every_route_as_each_role_and_as_nobody() {
    let server = Server::start(Project::example("starter"));
    let mut callers = vec![(Role::Nobody, String::new()), (Role::Nobody, "Bearer galley_0".to_owned())];
    callers.extend(
        [Role::Viewer, Role::Editor, Role::Admin]
            .map(|role| (role, server.project.add_user(&role.to_string()))),
    );
    for route in routes() {
        for (role, token) in &callers {
            let reply = server.send_with(
                &[("authorization", token)],
                route.method(),
                &path_of(&route),
                Some(json!({})),
            );
            let seen = format!(
                "{} {} as {role}: {} {:.500}",
                route.method(),
                route.path,
                reply.status,
                reply.text()
            );
            let is_sent_to_sign_in = reply.header("location").starts_with("/login?next=");
            let is_right = match role {
                role if *role >= route.role => {
                    reply.status < 500 && ![401, 403, 405].contains(&reply.status) && !is_sent_to_sign_in
                }
                Role::Nobody if route.is_page() => reply.status == 303 && is_sent_to_sign_in,
                Role::Nobody => reply.refusal() == "401 not-signed-in",
                _ => reply.status == 403 && reply.text().contains("not-allowed"),
            };
            assert!(is_right, "{seen}");
            assert!(reply.header("content-security-policy").starts_with("default-src 'none';"), "{seen}");
        }
    }
}

#[test]
fn only_signing_in_is_open_to_nobody() {
    let open: Vec<_> =
        routes().iter().filter(|route| route.role == Role::Nobody).map(|route| route.path).collect();
    assert_eq!(open, ["/login", "/api/login", "/api/logout", "/assets/{*name}"]);
}

#[test]
fn a_viewer_posts_only_what_changes_nothing_in_the_catalog() {
    let posts = routes().into_iter().filter(|route| route.role == Role::Viewer && route.method() == "POST");
    let expected = [
        "/api/account/password",
        "/api/grid",
        "/api/transforms/try",
        "/api/design/preview",
        "/api/runs/{run}/comments",
        "/api/comments/{number}/replies",
        "/api/comments/{number}/resolve",
        "/api/comments/{number}/reopen",
        "/api/entities/find",
        "/api/entities/export",
    ];
    assert_eq!(posts.map(|route| route.path).collect::<Vec<_>>(), expected);
}

#[test]
fn every_route_refuses_another_host_another_origin_and_too_large_a_body() {
    let server = Server::start(Project::example("starter"));
    for route in routes() {
        let send = |header| server.send_with(&[header], route.method(), &path_of(&route), None).refusal();
        assert_eq!(send(("host", "other.example")), "421 wrong-host", "{}", route.path);
        assert_eq!(send(("origin", "http://other.example")), "403 wrong-origin", "{}", route.path);
        assert_eq!(send(("sec-fetch-site", "cross-site")), "403 wrong-origin", "{}", route.path);
        let (method, path, length) = (route.method(), path_of(&route), route.body_bytes + 1);
        let head = format!("{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n");
        assert_eq!(status_of(&server, &head), 413, "{}", route.path);
    }
    let chunked = "POST /api/login HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1001\r\n";
    assert_eq!(status_of(&server, &format!("{chunked}{}\r\n0\r\n\r\n", " ".repeat(0x1001))), 413);
}

#[test]
fn the_servers_own_names_and_links_to_its_pages_are_let_in() {
    let server = Server::start(Project::example("starter"));
    let status = |headers: &[(&str, &str)], path| server.send_with(headers, "GET", path, None).status;
    for host in ["localhost:8000", "LOCALHOST", "[::1]:4747"] {
        assert_eq!(status(&[("host", host)], "/api/account"), 200, "{host}");
    }
    for host in ["localhost.other.example", "other.example@localhost", "127.0.0.1.other.example"] {
        assert_eq!(status(&[("host", host)], "/api/account"), 421, "{host}");
    }
    assert_eq!(status_of(&server, "GET /api/account HTTP/1.0\r\n\r\n"), 421);
    assert_eq!(status(&[("origin", &server.url(""))], "/api/account"), 200);
    for origin in ["null", "http://127.0.0.1:1", ""] {
        assert_eq!(status(&[("origin", origin)], "/api/account"), 403, "{origin}");
    }
    let link = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "document")];
    assert_eq!((status(&link, "/account"), status(&link, "/api/account")), (200, 403));
}

#[test]
fn it_serves_other_machines_only_once_there_are_accounts() {
    let project = Arc::new(Project::example("starter"));
    for flags in ["--listen 0.0.0.0:0", "--listen [::]:0", "--listen 0 --host catalog.example"] {
        let output = project.command(&format!("serve {flags}")).output().unwrap();
        assert!(
            output.stderr.starts_with(b"error[no-accounts]") && output.status.code() == Some(1),
            "{output:?}"
        );
    }
    let local = Server::start_with(project.clone(), "");
    let proxied = local.send_with(&[("x-forwarded-for", "192.0.2.1")], "GET", "/api/account", None);
    assert_eq!(proxied.refusal(), "403 no-accounts");

    project.add_user("admin");
    let named = Server::start_with(project, "--host Catalog.example");
    let proxy = [("host", "catalog.example"), ("origin", "https://catalog.example")];
    let reply =
        named.send_with(&proxy, "POST", "/api/login", Some(json!({ "name": "admin", "password": PASSWORD })));
    assert!(reply.header("set-cookie").ends_with("; Secure"), "{}", reply.text());
}

#[test]
fn a_port_in_use_is_reported_and_a_signal_stops_the_server() {
    let mut server = Server::start(Project::example("starter"));
    server.get("/api/account");
    let output = server
        .project
        .command(&format!("serve --listen {}", &server.url("")["http://".len()..]))
        .output()
        .unwrap();
    assert!(output.stderr.starts_with(b"error[cannot-listen]"), "{output:?}");
    assert!(server.terminate());
}

#[test]
fn files_that_change_are_loaded_and_their_mistakes_shown_as_text() {
    let server = Server::start(Project::example("starter"));
    let shows = |text: &str, is_shown: bool| {
        eventually(|| {
            let page = server.send("GET", "/account", None).text();
            if page.contains(text) == is_shown { Ok(page) } else { Err(page) }
        })
    };
    server.project.write("data/items.more.csv", "id,kind\nX,<b>bold\n");
    assert!(!shows("&#60;b&#62;bold", true).contains("<b>"));
    server.project.write("data/items.more.csv", "id,kind\nX,product\n");
    shows("id=\"load-errors\" hidden", true);
    server
        .project
        .write("galley.toml", "format = 1\ndatabase = \"postgres://user:secret@localhost/catalog\n");
    assert!(!shows("galley.toml:2", true).contains("secret"));
}

#[test]
#[ignore = "needs openssl"]
fn it_serves_tls_with_a_certificate() {
    let project = Arc::new(Project::example("starter"));
    for name in ["one", "other"] {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout {name}.key -out {name}.pem \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        succeed(Command::new("openssl").args(arguments.split_whitespace()).current_dir(project.path("")));
    }
    for flags in ["one.pem --key other.key", "one.key --key one.key", "one.pem --key one.pem"] {
        let output = project.command(&format!("serve --listen 0 --certificate {flags}")).output().unwrap();
        assert!(output.stderr.starts_with(b"error[invalid-certificate]"), "{output:?}");
    }
    project.add_user("admin");
    let mut server = Server::start_with(project.clone(), "--certificate one.pem --key one.key");
    assert!(server.url("").starts_with("https://"));
    assert!(server.agent.get(server.url("/login").replace("https", "http")).call().is_err());

    let root = ureq::tls::Certificate::from_pem(project.read("one.pem").as_bytes()).unwrap();
    let provider = server.agent.config().tls_config().unversioned_rustls_crypto_provider().clone().unwrap();
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs([root].into());
    server.agent = galley_scrape::http::client(PATIENCE).proxy(None).tls_config(tls.build()).build().into();
    let reply = server.send("POST", "/api/login", Some(json!({ "name": "admin", "password": PASSWORD })));
    assert!(reply.header("set-cookie").ends_with("; Secure"));
}
