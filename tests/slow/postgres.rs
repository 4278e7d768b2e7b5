//! plugins/postgres against a real PostgreSQL, with SCRAM and TLS, and an administrator who is no superuser.

use crate::support::outside::OutsideServer;
use crate::support::*;

const DATABASE: Kind = ("postgres.homeostat.dev/v1", "PostgresDatabase");
/// Each would end a quoted name, a string or a statement, or start a placeholder, if it were not escaped.
const ODD_DATABASE: &str = r#"shop"; DROP DATABASE theirs; --"#;
const ODD_ROLE: &str = r"o'brien :x \ é";

#[track_caller]
fn sql(server: &OutsideServer, statements: &str) -> String {
    let ran = Ran::fed(server.program("tests/server").arg("sql"), statements.as_bytes());
    ran.expect(0, "").out.trim().into()
}

fn logs_in(server: &OutsideServer, secret: &Value) -> bool {
    let script = r#"PATH=$PATH:$(echo /usr/lib/postgresql/*/bin | tr ' ' :); psql -Xw "$0" -c 'CREATE TEMP TABLE t ()'"#;
    Ran::of(server.program("sh").args(["-c", script, &secret_value(secret, "uri")])).code == 0
}

#[test]
fn a_database_converges_is_repaired_rests_and_is_dropped_only_if_its_spec_says_so() {
    let world = World::shared();
    let server = OutsideServer::start("plugins/postgres", &world);
    sql(&server, "CREATE ROLE reader; CREATE ROLE stranger; CREATE DATABASE theirs");
    let mut host = world.host([server.plugin("postgres").with(json!({"config": {"checkSeconds": 3}}))]);
    let spec = json!({"database": ODD_DATABASE, "role": ODD_ROLE, "grants": [{"role": "reader"}]});
    world.apply(object(DATABASE, "shop", json!({"spec": spec})));
    let wait_until_ready = || world.wait_for_condition(DATABASE, "shop", "Ready", "True");
    wait_until_ready();
    let first = world.get(SECRET, "shop-postgres");
    assert!(logs_in(&server, &first));
    let state = || {
        let rights = "has_database_privilege('reader', d.oid, 'CONNECT'), has_database_privilege('stranger', d.oid, 'CONNECT')";
        let query = format!(
            "SELECT datname, rolname, rolcreatedb, {rights} FROM pg_database d JOIN pg_roles r ON r.oid = datdba"
        );
        sql(&server, &format!("{query} WHERE datname LIKE 'shop%'"))
    };
    let expected = format!("{ODD_DATABASE}|{ODD_ROLE}|f|t|f");
    assert_eq!(state(), expected);

    let (database, role) =
        (format!(r#""{}""#, ODD_DATABASE.replace('"', r#""""#)), format!(r#""{ODD_ROLE}""#));
    let rights = format!(
        "REVOKE CONNECT ON DATABASE {database} FROM reader; GRANT ALL ON DATABASE {database} TO PUBLIC"
    );
    sql(&server, &format!("BEGIN; ALTER ROLE {role} NOLOGIN CREATEDB PASSWORD 'other'; {rights}; COMMIT"));
    until("the drift to be repaired", state, |state| *state == expected);
    eventually("the password to be set again", || logs_in(&server, &first));

    world.patch(DATABASE, "shop", json!({"spec": {"passwordVersion": 2}}));
    let second =
        world.wait_for(SECRET, "shop-postgres", |it| it["data"]["password"] != first["data"]["password"]);
    eventually("the new password", || logs_in(&server, &second));
    assert!(!logs_in(&server, &first));
    for secret in [&first, &second] {
        assert!(!(server.log() + &host.log()).contains(&secret_value(secret, "password")));
    }

    wait_until_ready();
    host.assert_at_rest();
    let changes = || server.log().matches("statement: ").count();
    let before = changes();
    host.restart();
    eventually("two checks", || host.passes("postgres") >= 2);
    host.assert_no_writes();
    assert_eq!((changes(), host.writes_to("secrets").len()), (before, 0));
    assert_eq!(host.metric("plugin_postgres_databases", &[("ready", "true")]), 1.0);

    // What another has made, or another resource, is neither changed nor dropped.
    for (name, database, role) in
        [("a", "theirs", "own"), ("b", "own", "stranger"), ("c", ODD_DATABASE, ODD_ROLE)]
    {
        let spec = json!({"database": database, "role": role, "deletionPolicy": "Delete"});
        world.apply(object(DATABASE, name, json!({"spec": spec})));
        let mark = format!("'homeostat.dev/v1 PostgresDatabase {}/{name}'", world.namespace);
        world.wait_for_event(DATABASE, name, &mark);
        world.delete(DATABASE, name);
        world.wait_until_gone(DATABASE, name);
    }
    world.delete(DATABASE, "shop");
    world.wait_until_gone(DATABASE, "shop");
    assert_eq!(state(), expected);

    // A resource of the same name finds it again.
    world.wait_until_gone(SECRET, "shop-postgres");
    world.apply(object(DATABASE, "shop", json!({"spec": spec})));
    wait_until_ready();
    assert!(logs_in(&server, &world.get(SECRET, "shop-postgres")));
    world.patch(DATABASE, "shop", json!({"spec": {"deletionPolicy": "Delete"}}));
    world.delete(DATABASE, "shop");
    world.wait_until_gone(DATABASE, "shop");
    assert_eq!(server.list(&[]), ["database theirs", "role reader", "role stranger"]);
    until("the results to go", || world.within(&world.host_namespace).names(SECRET), Vec::is_empty);
}

#[test]
fn one_tenant_gets_nothing_of_anothers_and_cannot_hold_up_its_deletion() {
    let world = World::shared();
    let (server, other) = (OutsideServer::start("plugins/postgres", &world), world.add_namespace("other"));
    let trap = "CREATE FUNCTION public.shobj_description(oid, text) RETURNS text LANGUAGE sql AS 'SELECT (1 / 0)::text'";
    sql(&server, trap);
    let admin = world.get(SECRET, "postgres-admin");
    other.apply(object(SECRET, "postgres-admin", json!({"data": admin["data"]})));
    let namespaces = [&world.namespace, &other.namespace];
    let settings = json!({"config": {"checkSeconds": 1}, "grant": {"namespaces": namespaces}});
    let _host = world.host([server.plugin("postgres").with(settings)]);
    let spec = json!({"database": "reports", "role": "reports", "deletionPolicy": "Delete"});
    other.apply(object(DATABASE, "reports", json!({"spec": spec})));
    other.wait_for_condition(DATABASE, "reports", "Ready", "True");

    let spec = json!({"database": "shop", "role": "shop", "grants": [{"role": "reports"}]});
    world.apply(object(DATABASE, "shop", json!({"spec": spec})));
    world.wait_for(DATABASE, "shop", |it| condition(it, "Ready")["reason"] == "UnknownRole");
    let may_connect = || sql(&server, "SELECT has_database_privilege('reports', 'shop', 'CONNECT')");
    assert_eq!(may_connect(), "f");
    sql(&server, "COMMENT ON DATABASE shop IS 'Our shop'");
    world.patch(
        DATABASE,
        "shop",
        json!({"spec": {"grants": [{"role": "reports", "namespace": other.namespace}]}}),
    );
    until("the grant", may_connect, |may| may == "t");

    other.delete(DATABASE, "reports");
    other.wait_until_gone(DATABASE, "reports");
    assert_eq!(server.list(&[]), ["database shop", "role shop"]);
}
