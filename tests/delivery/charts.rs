//! A chart that `new --from` takes from a registry.

use std::fs;

use crate::support::helm::with_helm;
use crate::support::imports::{greeter_archive, new_from, run_in_turn};
use crate::support::registry::{PASSWORD, Registry, USER};
use crate::support::*;

#[test]
fn a_chart_that_helm_pushed_is_pulled_by_version_or_digest_with_the_users_login() {
    let (registry, scratch) = (Registry::new(), Scratch::new().unwrap());
    let (home, repository) = (scratch.path(), format!("oci://{}/charts", registry.address()));
    let pull = |project: &str, version: &str| {
        let mut command = new_from(&home.join(project), format!("{repository}/greeter{version}"));
        run_in_turn(command.arg("--plain-http").env("DOCKER_CONFIG", home))
    };
    pull("a", ":1.2.0+ours").expect(1, "docker login");

    let login = json!({"auths": {registry.address().to_string(): {"username": USER, "password": PASSWORD}}});
    fs::write(home.join("config.json"), login.to_string()).unwrap();
    let mut push = with_helm("helm", home);
    push.arg("push").arg(greeter_archive(home)).arg(&repository);
    let pushed = Ran::of(push.args(["--plain-http", "--username", USER, "--password", PASSWORD]));
    pushed.says(0, &["Digest: "]);
    let mut lines = pushed.out.lines().chain(pushed.err.lines());
    let digest = lines.find_map(|line| line.strip_prefix("Digest: ")).unwrap();

    pull("a", "").expect(1, "names no version");
    pull("a", ":9.9.9").expect(1, "404");
    for (project, version) in [("a", ":1.2.0+ours".to_owned()), ("b", format!("@{digest}"))] {
        pull(project, &version).expect(0, "Wrote the plugin");
        let template = |chart: &str| fs::read(home.join(chart).join("templates/greeting.yaml")).unwrap();
        assert_eq!(template(&format!("{project}/chart")), template("greeter"));
    }
}
