//! PostgreSQL with the certificates that its manual makes, and behind PgBouncer.

use std::fs;
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use super::{authorities, isolated, issue, openssl, said};
use crate::databases::{Postgres, free_port, is_root};
use crate::services::{Running, wait_for};
use crate::support::Project;

const ENCRYPTED: &str = "CREATE VIEW me AS SELECT application_name || ' ' || version AS link
    FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE pid = pg_backend_pid()";

fn catalog(url: &str) -> Project {
    let mut project = Project::empty();
    project.write("galley.toml", format!("format = 1\nsources.erp.url = '{url}'"));
    project.write("data/items.csv", "id,name\na,Alpha\n");
    project.database = Some(url.to_owned());
    project
}

/// Restarts the server with the folder's NAME.crt and NAME.key, and with further settings.
fn use_certificate(server: &Postgres, folder: &Project, name: &str, settings: &str) {
    server.write("server.crt", &folder.read(&format!("{name}.crt")));
    server.write("server.key", &folder.read(&format!("{name}.key")));
    server.write("postgresql.auto.conf", &format!("ssl = on\n{settings}"));
    server.halt();
    server.resume();
}

fn build_with_a_worker(project: &Project) {
    let _worker = Running::start(project, "worker --jobs 1");
    project.run("build --queue --no-pdf");
    assert!(project.read("out/catalog/master/catalog.en.xml").contains("Alpha"));
}

#[test]
#[ignore = "needs PostgreSQL's programs and openssl"]
fn certificates_are_accepted_and_refused_as_psql_does() {
    let (server, folder) = (Postgres::start(), authorities());
    server.sql(ENCRYPTED);
    issue(&folder, "plain", "localhost", 1, "");
    issue(&folder, "ended", "localhost", -1, "");
    issue(&folder, "named", "elsewhere", 1, "subjectAltName = DNS:localhost");
    issue(&folder, "misnamed", "localhost", 1, "subjectAltName = DNS:db.invalid");
    openssl(&folder, "req -new -x509 -nodes -text -subj /CN=localhost -out own.crt -keyout own.key");
    let (linked, untrusted, other_host) =
        ("galley TLSv1.3", "not from a trusted authority", "for another host");
    let check = |host: &str, settings: &str, expected: &str| {
        let settings = settings.replace("cert=", &format!("cert={}", folder.path("").display()));
        let url = format!("postgres://galley@{host}:{}/postgres?hostaddr=127.0.0.1{settings}", server.port);
        let answer = said(&mut isolated(&catalog(&url), "query \"SELECT link FROM erp.me\""));
        assert!(answer.contains(expected), "{url}: {answer}");
        assert!(expected.starts_with("galley") || answer.contains("`sslrootcert`"), "{answer}");
        let psql = Command::new("psql").args(["-Xc", "SELECT 1", &url]).output().unwrap();
        assert_eq!(psql.status.success(), expected.starts_with("galley"), "{url}: {psql:?}");
    };
    check("localhost", "&sslmode=require", "does not offer TLS");

    use_certificate(&server, &folder, "plain", "");
    check("localhost", "", linked);
    check("localhost", "&sslmode=require", linked);
    check("localhost", "&sslmode=require&sslrootcert=root.crt", linked);
    check("localhost", "&sslmode=require&sslrootcert=other.crt", untrusted);
    check("localhost", "&sslmode=verify-full&sslrootcert=root.crt", linked);
    check("localhost", "&sslmode=verify-full", untrusted);
    check("localhost", "&sslmode=verify-full&sslrootcert=gone.crt", "cannot be read");
    check("127.0.0.1", "&sslmode=verify-ca&sslrootcert=root.crt", linked);
    check("127.0.0.1", "&sslmode=verify-full&sslrootcert=root.crt", other_host);
    use_certificate(&server, &folder, "plain", "ssl_max_protocol_version = 'TLSv1.2'");
    check("localhost", "&sslmode=verify-full&sslrootcert=root.crt", "galley TLSv1.2");
    use_certificate(&server, &folder, "ended", "");
    check("localhost", "&sslmode=require&sslrootcert=root.crt", "expired");
    use_certificate(&server, &folder, "named", "");
    check("localhost", "&sslmode=verify-full&sslrootcert=root.crt", linked);
    check("localhost", "&sslmode=require&sslrootcert=other.crt", untrusted);
    use_certificate(&server, &folder, "misnamed", "");
    check("localhost", "&sslmode=verify-full&sslrootcert=root.crt", other_host);
    use_certificate(&server, &folder, "own", "");
    check("localhost", "&sslmode=verify-full&sslrootcert=own.crt", linked);
    check("localhost", "&sslmode=require&sslrootcert=root.crt", "certificate");
}

#[test]
#[ignore = "needs PostgreSQL's programs and openssl"]
fn the_store_and_the_queue_work_where_the_server_demands_a_clients_certificate() {
    let (server, folder) = (Postgres::start(), authorities());
    issue(&folder, "server", "127.0.0.1", 1, "");
    issue(&folder, "client", "galley", 1, "");
    server.write("root.crt", &folder.read("root.crt"));
    server.write("pg_hba.conf", "hostssl all all 127.0.0.1/32 cert");
    use_certificate(&server, &folder, "server", "ssl_ca_file = 'root.crt'");
    let url = |root: &str| {
        let [root, certificate, key] =
            [root, "client.crt", "client.key"].map(|it| folder.path(it).display().to_string());
        format!("{}?sslmode=verify-full&sslrootcert={root}&sslcert={certificate}&sslkey={key}", server.url())
    };
    let project = catalog(&url("root.crt"));
    project.run("load");
    assert!(!server.log().contains("SSL error"), "{}", server.log());
    build_with_a_worker(&project);
    let refusal = said(&mut catalog(&url("other.crt")).command("load"));
    assert!(refusal.contains("`sslrootcert`") && !refusal.contains("password"), "{refusal}");
}

struct PgBouncer(Child);

impl PgBouncer {
    /// It hands its connections round, so that a client's next transaction gets another.
    fn start(server: &Postgres, port: u16, folder: &Project) -> Self {
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=galley\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\nserver_round_robin = 1\n",
            server.port
        );
        folder.write("pgbouncer.ini", settings);
        fs::set_permissions(folder.path(""), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let mut command = Command::new("/usr/sbin/pgbouncer");
        command.args(if is_root() { &["-u", "postgres"][..] } else { &[] }).arg(folder.path("pgbouncer.ini"));
        let started = Self(command.stderr(Stdio::null()).spawn().unwrap());
        wait_for("PgBouncer", || TcpStream::connect(("127.0.0.1", port)).ok());
        started
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs PostgreSQL's programs and PgBouncer"]
fn sources_the_store_and_the_queue_work_under_transaction_pooling() {
    let (server, port, folder) = (Postgres::start(), free_port(), Project::empty());
    server.sql("CREATE TABLE weights AS SELECT 0.1::float8 + 0.2::float8 AS weight");
    let _bouncer = PgBouncer::start(&server, port, &folder);
    let project = catalog(&Postgres::url_at(port));
    assert!(project.run("query \"SELECT weight FROM erp.weights\"").contains("0.3"));
    build_with_a_worker(&project);
    project.write("data/items.csv", "id,name\na,Alpha\nb,Beta\n");
    project.run("build --no-pdf");
    assert!(project.read("out/catalog/master/catalog.en.xml").contains("Beta"));
}
