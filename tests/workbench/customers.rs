//! Customers' catalogs in builds, runs and the live proof, and who may see them.

use serde_json::json;

use crate::runs::{build, small_project};
use crate::server::Server;

#[test]
fn an_editor_builds_and_previews_a_customer_whom_a_viewer_cannot_see() {
    let project = small_project();
    project.write("data/items.more.csv", "id,name\nB,Bellows\n");
    project.write("data/discounts.csv", "list,percent\nnet,20\n");
    project.write(
        "data/customers.csv",
        "customer,edition,name,price_lists,logo\nquux,usd,Quux Ltd,net,quux.png\n",
    );
    project.write("data/assortments.csv", "customer,item\nquux,A\n");
    let server = Server::start(project);
    assert_eq!(build(&server, json!({ "customers": true }))["status"], "succeeded");
    let run = server.get("/api/runs/1");
    assert!(run["diagnostics"].to_string().contains("for the customer `quux`"));
    let file = format!("/api/runs/1/file?name={}", run["customers"][0]["pdf"].as_str().unwrap());
    assert!(server.send("GET", &file, None).bytes.starts_with(b"%PDF"));

    assert_eq!(server.get("/api/customers")["customers"][0]["name"], "Quux Ltd");
    let preview = "/api/listing?item=A&customer=quux";
    assert!(server.get(preview)["prices"].as_str().unwrap().contains("$4.00"));
    assert!(server.get("/api/listing?item=A")["prices"].as_str().unwrap().contains("$5.00"));
    assert_eq!(server.send("GET", "/api/listing?item=B&customer=quux", None).code(), "not-listed");

    let viewer = server.project.add_user("viewer");
    let as_viewer = |path: &str| server.send_with(&[("authorization", &viewer)], "GET", path, None);
    assert_eq!([&file, preview, "/api/customers"].map(|path| as_viewer(path).status), [404, 403, 403]);
    for path in ["/api/runs", "/api/runs/1", "/api/runs/1/review", "/api/build"] {
        assert!(!as_viewer(path).done().to_string().to_lowercase().contains("quux"), "{path}");
    }
}
