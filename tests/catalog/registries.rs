//! A catalogue in a real registry, with TLS and tokens.

use super::*;
use crate::support::demo::Stage;
use crate::support::registry::{PASSWORD, Registry, USER};

#[test]
fn a_published_plugin_is_found_inspected_and_installed_by_digest_or_as_a_copy() {
    let (stage, mut registry) = (Stage::new(), Registry::secure());
    let (address, authority) = (registry.address().to_string(), registry.authority());
    let mut host = stage.stopped_host([]);
    host.env.push(("SSL_CERT_FILE".into(), authority.display().to_string()));
    host.start();
    let (catalog, folder) = (format!("{address}/team/catalog"), stage.files.path());
    let run = |arguments: &[&str]| {
        let mut command = homeostat();
        command.current_dir(folder).env("DOCKER_CONFIG", folder).env("SSL_CERT_FILE", &authority);
        command.env("KUBECONFIG", &stage.kubeconfig).env("HOMEOSTAT_NAMESPACE", &stage.host_namespace);
        Ran::of(command.env("HOMEOSTAT_CATALOG", &catalog).args(arguments))
    };
    let publish = |version: &str, to: &str| {
        list(&stage.demo(version), &folder.join("projects"));
        run(&["publish", "projects", "--oci", to, "-o", "json"])
    };
    publish("1", &catalog).expect(1, "docker login");
    stage.file("config.json", registry.docker_config());
    run(&["search"]).expect(1, "no such tag");
    let first = publish("1", &catalog).report(0);
    let second = publish("2", &catalog).report(0);
    assert_eq!(versions(&run(&["search", "-o", "json"]).report(0)), ["2", "1"]);
    assert_eq!(
        versions(&run(&["search", "--catalog", text(&first["index"]), "-o", "json"]).report(0)),
        ["1"]
    );

    let (pinned, digest) = (text(&second["plugins"][0]["location"]), text(&second["plugins"][0]["digest"]));
    let tagged = format!("{catalog}:demo-{}", &pinned.split_once("@sha256:").unwrap().1[..12]);
    publish("3", &tagged).says(1, &["cannot add to", "application/vnd.homeostat.catalog.v1+json"]);
    stage.file("demo.yaml", stage.demo("2").settings.to_string());
    for plugin in ["demo", pinned, &tagged] {
        run(&["inspect", plugin, "--settings", "demo.yaml"]).expect(0, "Plugin demo 2");
    }

    let login = ["--docker-server", &address, "--docker-username", USER, "--docker-password", PASSWORD];
    stage.system.kubectl(&[&["create", "secret", "docker-registry", "login"], &login[..]].concat());
    let oci = || yaml(text(&stage.system.get(CONFIG_MAP, "demo.plugin")["data"]["demo.yaml"]))["oci"].take();
    run(&["install", "demo@1", "--yes", "--pull-secret", "login"]).expect(0, "demo: Live");
    stage.add_parents(&["a"], "1");
    run(&["plan", &tagged, "--settings", "demo.yaml"]).expect(0, r#""1" -> "2""#);
    run(&["install", &tagged, "--yes", "--settings", "demo.yaml"]).expect(0, "demo: Live");
    assert_eq!(oci(), json!({"reference": pinned, "pullSecret": "login"}));
    stage.assert_served_by("a", "2");

    run(&["install", "demo", "--yes", "--copy"]).expect(0, "demo: Live");
    assert_eq!(oci(), Value::Null);
    fs::write(registry.file(digest), stage.demo("2").rebuilt("altered").code).unwrap();
    run(&["install", "demo", "--yes"]).expect(1, "cannot get plugin demo");
    registry.stop();
    run(&["search"]).expect(1, "cannot read the catalogue");
}
