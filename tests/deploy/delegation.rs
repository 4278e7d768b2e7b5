//! Plugins that write roles and bindings, under the chart's account.

use super::*;

impl Stage {
    /// A plugin that makes whichever Roles and RoleBindings a parent lists.
    fn delegator(&self, name: &str, parent: &'static str, roles: Value) -> Plugin {
        let rule = |kind: &str| json!({"group": RBAC_GROUP, "kind": kind, "verbs": ["own"]});
        let rules = [rule("Role"), rule("RoleBinding")];
        let grant = json!({"namespaces": [self.namespace], "rules": rules, "roles": roles});
        Plugin::puppet(self.manifest(name, parent, &[ROLE, ROLE_BINDING])).with(json!({"grant": grant}))
    }
}

fn reading(resource: &str) -> Value {
    json!([{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}])
}

fn role(name: &str, resource: &str) -> Value {
    object(ROLE, name, json!({"rules": reading(resource)}))
}

#[test]
fn a_plugin_hands_out_what_its_grant_names_and_nothing_that_another_plugins_does() {
    let stage = Stage::installed();
    stage.wait_for_preflight();
    let host = stage.run_pod();
    let silent = stage.delegator("demo", "Thing", Value::Null);
    Ran::of(&mut stage.about(&silent, &["preflight"])).says(1, &["which rights", "grant.roles.bind"]);
    assert_says(&expect(&mut stage.about(&silent, &["push", "--dry-run"]), 0).err, &["grant.roles.bind"]);

    let unchecked = stage.delegator("demo", "Thing", json!({"unchecked": true}));
    Ran::of(&mut stage.about(&unchecked, &["preflight"])).says(0, &["grant.roles.unchecked"]);

    stage.apply(role("theirs", "secrets"));
    let bind = json!([{"kind": "ClusterRole", "name": "view"}, {"kind": "Role", "name": "theirs"}]);
    let plugin = stage.delegator("demo", "Thing", json!({"bind": bind, "rules": reading("pods")}));
    expect(&mut stage.about(&plugin, &["preflight"]), 0);
    let added = format!("bind clusterroles.{RBAC_GROUP} named view in namespace {}", stage.namespace);
    assert_says(&stage.push(&plugin), &[&added, "get pods in namespace"]);
    // The first binding comes before its role.
    let children = [
        binding("early", "Role", "own"),
        role("own", "pods"),
        binding("late", "Role", "own"),
        binding("view", "ClusterRole", "view"),
    ];
    stage.apply(object(stage.kind("Thing"), "a", json!({"spec": {"children": children}})));
    for name in ["early", "late", "view"] {
        stage.wait_until_present(ROLE_BINDING, name);
    }
    for question in [["bind", "clusterroles/admin"], ["escalate", "roles"], ["get", "secrets"]] {
        assert!(!stage.may("homeostat", &question), "{question:?}");
    }
    assert!(!stage.may("homeostat", &["bind", "clusterroles/view", "-n", "default"]));

    // The host has all the rights that these take, for the other plugin.
    stage.push(&stage.delegator("other", "Other", json!({"rules": reading("services")})));
    let (other, mine) = (stage.kind("Other"), role("mine", "services"));
    let widening = json!({"patch": {
        "target": {"apiVersion": ROLE.0, "kind": ROLE.1, "name": "mine"}, "body": {"rules": reading("pods")},
    }});
    stage.apply(object(other, "b", json!({"spec": {"children": [mine]}})));
    stage.wait_until_present(ROLE, "mine");
    for (spec, says) in [
        (json!({"children": [mine, binding("b", "ClusterRole", "view")]}), "under grant.roles.bind"),
        (json!({"children": [role("mine", "pods")]}), "under grant.roles.rules"),
        (json!({"children": [mine], "steps": [widening]}), "under grant.roles.rules"),
        (json!({"children": [mine, role("theirs", "services"), binding("b", "Role", "theirs")]}), "theirs"),
    ] {
        stage.apply(object(other, "b", json!({"spec": spec})));
        let failure = stage.wait_for_condition(other, "b", &reconciled("other", "main"), "False");
        assert_says(text(&failure["message"]), &[says]);
    }
    stage.push(&stage.delegator("silent", "Silent", Value::Null));
    let silent = stage.kind("Silent");
    stage.apply(object(silent, "c", json!({"spec": {"children": [binding("b", "ClusterRole", "view")]}})));
    let failure = stage.wait_for_condition(silent, "c", &reconciled("silent", "main"), "False");
    assert_says(text(&failure["message"]), &["under grant.roles.bind"]);
    assert!(stage.get(ROLE_BINDING, "b").is_null());
    assert_eq!(stage.get(ROLE, "mine")["rules"], reading("services"));
    host.assert_nothing_was_forbidden();
}

#[test]
fn preflight_names_a_role_that_is_not_there_and_what_a_service_account_lacks() {
    let stage = Stage::installed();
    stage.wait_for_preflight();
    let account = json!({"grant": {"serviceAccount": format!("{}/robot", stage.namespace)}});
    let roles = json!({"bind": [{"kind": "ClusterRole", "name": "veiw"}]});
    let plugin = stage.delegator("demo", "Thing", roles).with(account);
    let preflight = || Ran::of(&mut stage.about(&plugin, &["preflight"])).out;
    assert_says(&preflight(), &["ClusterRole veiw does not exist", "robot may not:", "named veiw"]);
    stage.apply_yaml(&expect(&mut stage.about(&plugin, &["rbac"]), 0).out);
    until("its roles to count", preflight, |said| said.contains("robot may do all"));
}
