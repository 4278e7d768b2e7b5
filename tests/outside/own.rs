//! A parent's own Pods and Services. Here their addresses are on loopback, where a test can listen.

use super::server::{Server, reply, serve_http};
use super::*;

fn server_at(ip: &str) -> Server {
    Server::start_at(ip, |stream| serve_http(stream, |heard| reply(200, heard.header("host"))))
}

#[test]
fn own_pods_are_those_that_the_parent_holds_off_the_hosts_network() {
    let probes = json!([{"protocol": "http", "to": ["own/pods"]}]);
    let sender = Sender::start_in(World::shared(), &[POD, DEPLOYMENT], probes, json!([]), json!({}));
    let world = &sender.world;
    let pod = |name: &str, host_network: bool| {
        object(
            POD,
            name,
            json!({"spec": {"hostNetwork": host_network, "containers": [{"name": "a", "image": "a"}]}}),
        )
    };
    let template = json!({"metadata": {"labels": {"app": "deep"}}, "spec": pod("", false)["spec"]});
    let deployment = json!({"spec": {"selector": {"matchLabels": {"app": "deep"}}, "template": template}});
    let children = [pod("direct", false), pod("on-node", true), object(DEPLOYMENT, "deep", deployment)];
    let parent = sender.parent(json!({"children": children}));
    sender.parent(json!({"children": [pod("cousin", false)]}));
    let deep = eventually("the Deployment's Pod", || world.select(POD, "app=deep").pop());

    let names = ["direct", deep["metadata"]["name"].as_str().unwrap(), "on-node", "cousin"];
    for (position, name) in names.into_iter().enumerate() {
        let ip = format!("127.0.0.{}", 11 + position);
        let server = server_at(&ip);
        world.wait_for(POD, name, |pod| pod["status"]["phase"] == "Running");
        world.patch(POD, &format!("{name}/status"), json!({"status": {"podIP": ip, "podIPs": [{"ip": ip}]}}));
        for host in
            [server.address.to_string(), format!("{name}.peers.{}.svc:{}", world.namespace, server.port())]
        {
            let told = sender.probe_from(&parent, get(&format!("http://{host}/")));
            if position < 2 {
                assert_eq!(told["body"], host, "{told}");
            } else {
                assert_error(&told, "Denied", "own Pods");
                assert_eq!(server.connections(), 0);
            }
        }
    }
}

#[test]
fn a_plugin_that_points_its_own_service_elsewhere_cannot_follow_it() {
    let api_server_flags = vec!["--service-cluster-ip-range=127.96.0.0/24".into()];
    let world = World::private(Options { api_server_flags, ..Options::default() });
    let probes = json!([{"protocol": "http", "to": ["own/services"]}]);
    let mut sender = Sender::start_in(world, &[SERVICE], probes, json!([]), json!({}));
    let service = |name: &str, mut spec: Value| {
        spec["ports"] = json!([{"port": 80}]);
        object(SERVICE, name, json!({"spec": spec}))
    };
    let parent = sender.parent(json!({"children": [
        service("honest", json!({"clusterIP": "127.96.0.2", "selector": {"a": "b"}})),
        service("unselecting", json!({"clusterIP": "127.96.0.3"})),
        service("alias", json!({"type": "ExternalName", "externalName": "localhost", "selector": {"a": "b"}})),
    ]}));
    sender.world.apply(service("foreign", json!({"clusterIP": "127.96.0.4", "selector": {"a": "b"}})));

    for (name, ip) in [
        ("honest", "127.96.0.2"),
        ("unselecting", "127.96.0.3"),
        ("foreign", "127.96.0.4"),
        ("alias", "127.0.0.1"),
    ] {
        sender.world.wait_until_present(SERVICE, name);
        let server = server_at(ip);
        let by_name = format!("{name}.{}.svc.cluster.local:{}", sender.world.namespace, server.port());
        for host in [server.address.to_string(), by_name] {
            let told = sender.probe_from(&parent, get(&format!("http://{host}/")));
            if name == "honest" {
                assert_eq!(told["body"], host, "{told}");
            } else {
                assert_error(&told, "Denied", "own Pods and Services");
                assert_eq!(server.connections(), 0);
            }
        }
    }

    // Where the Pods are simulated, whoever has the Service's address is a stranger.
    sender.host.stop();
    sender.host.args.push("--simulated-pods".into());
    sender.host.start();
    let server = server_at("127.96.0.2");
    for host in
        [server.address.to_string(), format!("honest.{}.svc:{}", sender.world.namespace, server.port())]
    {
        assert_error(
            &sender.probe_from(&parent, get(&format!("http://{host}/"))),
            "Unavailable",
            "simulated",
        );
    }
    assert_eq!(server.connections(), 0);
}
