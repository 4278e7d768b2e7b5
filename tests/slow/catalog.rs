//! The built-in catalogue, which is built from source, and catalogues that the real cosign has signed.

use std::fs;

use crate::support::catalog::list;
use crate::support::cosign::Signer;
use crate::support::demo::Stage;
use crate::support::registry::Registry;
use crate::support::*;

#[test]
fn a_shipped_plugin_is_installed_with_no_catalogue_and_no_clone_and_its_example_applies() {
    let stage = Stage::on(World::private(Options::default()));
    let _host = stage.host([]);
    Ran::of(stage.command(&["install", "redis", "--yes"]).env("CARGO_TARGET_DIR", target_dir()))
        .says(0, &["redis: Live", "homeostat search redis --print example"]);
    let example = succeed(homeostat().args(["search", "redis", "--print", "example"]));
    eventually("the example to apply", || {
        stage.try_kubectl(&["apply", "-f", "-"], &example).status.success()
    });
    eventually("its children", || !stage.list(SERVICE).is_empty());
}

#[test]
fn with_a_key_both_the_index_and_the_plugin_must_be_signed_and_the_signature_reaches_the_host() {
    let (stage, registry, trusted, stranger) =
        (Stage::new(), Registry::secure(), Signer::new(), Signer::new());
    let mut host = stage.stopped_host([]);
    host.args.push(trusted.flag());
    host.start();
    let (folder, catalog) = (stage.files.path(), format!("{}/catalog", registry.address()));
    stage.file("config.json", registry.docker_config());
    let publish = |version: &str, to: [&str; 2]| {
        list(&stage.demo(version), &folder.join("projects"));
        let mut command = homeostat();
        command.current_dir(folder).env("DOCKER_CONFIG", folder).env("SSL_CERT_FILE", registry.authority());
        let report = Ran::of(command.args(["publish", "projects", "-o", "json"]).args(to)).report(0);
        [&report["index"], &report["plugins"][0]["location"]].map(|it| text(it).to_owned())
    };
    let install = |catalog: &str, signer: &Signer, flags: &[&str]| {
        let mut command = stage.command(&["install", "demo", "--yes", "--catalog", catalog, &signer.flag()]);
        Ran::of(command.env("SSL_CERT_FILE", registry.authority()).args(flags))
    };

    let [index, plugin] = publish("1", ["--oci", &catalog]);
    install(&catalog, &trusted, &[]).says(1, &["cannot read the catalogue", "not signed"]);
    trusted.sign(&registry, &index, &[]);
    install(&catalog, &trusted, &[]).says(1, &["cannot get plugin demo", "not signed"]);
    trusted.sign(&registry, &plugin, &[]);
    install(&catalog, &stranger, &[]).expect(1, "not signed by a trusted key");
    // This host has no login for the registry.
    install(&catalog, &trusted, &["--copy"]).expect(0, "demo: Live");
    stage.add_parents(&["a"], "1");

    let sign = |file: &str| {
        stage
            .file(&format!("{file}.sigstore.json"), trusted.sign_blob(&fs::read(folder.join(file)).unwrap()));
    };
    sign("projects/demo/demo.wasm");
    let [index, _] = publish("2", ["--folder", "out"]);
    stage.file("demo.yaml", stage.demo("2").settings.to_string());
    install("out", &trusted, &[]).says(1, &["cannot read the catalogue", "not signed"]);
    sign(&index);
    install("out", &trusted, &["--settings", "demo.yaml"]).expect(0, "demo: Live");
    stage.assert_served_by("a", "2");
    stage.file(&index, fs::read_to_string(folder.join(&index)).unwrap().replace(&stage.namespace, "*"));
    install("out", &trusted, &[]).says(1, &["cannot read the catalogue", "catalog.json.sigstore.json"]);
    stage.run(&["install", "redis", &trusted.flag()]).expect(1, "only a published catalogue can be signed");
}
