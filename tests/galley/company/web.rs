//! Wrappers and webhooks, with a company's authority and its proxy.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{authorities, isolated, issue, said};
use crate::support::Project;
use crate::wrap::site::{Site, page};
use crate::wrap::{list, wrapped};

const QUERY: &str = "query \"SELECT name FROM shop.records\"";
const SCHEDULE: &str = "schedule --now s";

/// A project whose wrapper and webhook are both at `url`.
fn project(url: &str) -> Project {
    let project = wrapped(url, "");
    let schedule = format!("cron = '@daily'\npdf = false\non_success.webhook = '{url}/hook'");
    project.write("galley.toml", format!("format = 1\n[schedules.s]\n{schedule}"));
    project.write("data/items.csv", "id,name\na,Alpha\n");
    project
}

/// Reads a request with its body, and gives its first line.
fn read_request(stream: impl Read) -> Option<String> {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter((&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.read_exact(&mut vec![0; length.unwrap_or(0)]).ok()?;
    head.into_iter().next()
}

/// Starts a site whose certificate is from the folder's authority, and gives its address.
fn secure_site(folder: &Project) -> String {
    issue(folder, "site", "site", 1, "subjectAltName = IP:127.0.0.1");
    let certificate = CertificateDer::from_pem_file(folder.path("site.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path("site.key")).unwrap();
    let settings = ServerConfig::builder_with_provider(galley_scrape::http::cryptography());
    let settings = settings.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let settings = Arc::new(settings.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(settings.clone()).unwrap(), stream);
            if read_request(&mut stream).is_some() {
                stream.write_all(&page(list("Kettle"))).unwrap();
            }
        }
    });
    url
}

#[test]
#[ignore = "needs openssl"]
fn wrappers_and_webhooks_trust_the_authorities_of_the_system() {
    let folder = authorities();
    let project = project(&secure_site(&folder));
    let run = |arguments, file| said(isolated(&project, arguments).env("SSL_CERT_FILE", folder.path(file)));
    assert!(run(QUERY, "root.crt").contains("Kettle"));
    assert!(run(QUERY, "other.crt").contains("error[untrusted-certificate]"));
    assert!(run(SCHEDULE, "other.crt").contains("the webhook is not trusted"));
    assert!(!run(SCHEDULE, "root.crt").contains("hook-failed"));
}

#[test]
#[ignore = "needs openssl"]
fn https_goes_through_a_tunnel_of_its_proxy() {
    let (folder, proxy) = (authorities(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (url, address, (sender, requests)) =
        (secure_site(&folder), proxy.local_addr().unwrap(), mpsc::channel());
    let site = url.replace("https://", "");
    let expected = format!("CONNECT {site} HTTP/1.1");
    thread::spawn(move || {
        for mut client in proxy.incoming().flatten() {
            sender.send(read_request(&client).unwrap()).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(&site).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    let project = project(&url);
    let mut query = isolated(&project, QUERY);
    query.env("SSL_CERT_FILE", folder.path("root.crt")).env("HTTPS_PROXY", address.to_string());
    assert!(said(&mut query).contains("Kettle"));
    assert_eq!(Vec::from_iter(requests.try_iter()), [expected.as_str(); 2]);
}

#[test]
fn http_goes_whole_to_its_own_proxy_and_never_to_that_of_https() {
    let (site, proxy) = (Site::new(|_| page(list("Direct"))), Site::new(|_| page(list("Proxied"))));
    let (project, with_login) = (project(&site.url), proxy.url.replace("//", "//me:a%40b@"));
    let run =
        |arguments, variables: &[(&str, &str)]| said(isolated(&project, arguments).envs(variables.to_vec()));
    assert!(run(QUERY, &[("HTTPS_PROXY", &proxy.url)]).contains("Direct"));
    assert!(
        run(QUERY, &[("HTTP_PROXY", &proxy.url), ("NO_PROXY", "a.invalid, 127.0.0.0/8")]).contains("Direct")
    );
    assert!(proxy.heads().is_empty());

    assert!(run(QUERY, &[("http_proxy", &with_login)]).contains("Proxied"));
    run(SCHEDULE, &[("ALL_PROXY", &with_login)]);
    let heads = proxy.heads();
    for (head, (method, path)) in
        heads[..3].iter().zip([("GET", "/robots.txt"), ("GET", "/"), ("POST", "/hook")])
    {
        let start = format!("{method} {}{path} HTTP/1.1\nProxy-Authorization: Basic bWU6YUBi\n", site.url);
        assert!(head.starts_with(&start), "{head}");
    }
}
