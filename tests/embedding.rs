//! The host as a library, in the tests' own process.

#[expect(dead_code, reason = "its `main` only reads arguments and waits for Ctrl-C")]
#[path = "../host/homeostat/examples/embedded.rs"]
mod example;

use homeostat::HostBuilder;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::support::*;

#[test]
fn the_example_runs_its_plugin_until_told_to_stop_and_can_run_again() {
    let (world, runtime) = (World::private(Options::default()), Runtime::new().unwrap());
    let lease = || world.within("my-product").get(LEASE, "homeostat.plugin.webapp");
    // The second run is dropped, not told to stop.
    for (name, is_graceful) in [("first", true), ("second", false), ("third", true)] {
        let (kubeconfig, code, stop) =
            (world.kubeconfig.clone(), Plugin::webapp().code, CancellationToken::new());
        let shutdown = stop.clone().cancelled_owned();
        let host = runtime.spawn(async move { example::operate(&kubeconfig, code, shutdown).await });
        world.apply(webapp(name, json!({"image": "nginx"})));
        world.wait_until_present(DEPLOYMENT, name);
        if is_graceful {
            stop.cancel();
            runtime.block_on(host).unwrap().unwrap();
            assert_eq!(lease()["spec"]["holderIdentity"], "");
        } else {
            host.abort();
        }
        // Until then a dropped run could make the Deployment that is to show that the next one works.
        eventually("its tasks to end", || runtime.metrics().num_alive_tasks() == 0);
    }
    assert!(lease()["spec"]["leaseTransitions"].as_u64() >= Some(2));
}

#[test]
fn a_setting_that_cannot_work_is_refused_before_anything_starts() {
    let unusable = || HostBuilder::new().kubeconfig("/nonexistent/kubeconfig");
    for (host, says) in [
        (unusable().namespace("Not/One"), "Not/One"),
        (unusable().plugin("No Name", [], ""), "No Name"),
        (unusable().pod_name("a pod"), "a pod"),
        (unusable().webhook_service("A.b", ([127, 0, 0, 1], 0).into()), "A.b"),
        (unusable().trusted_key(""), "trusted key"),
        (unusable(), "/nonexistent/kubeconfig"),
    ] {
        let error = block_on(host.run(std::future::pending())).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
