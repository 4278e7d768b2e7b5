//! CloudEvents that wake parents, and those that the host sends to a sink.

mod receiver;
mod sink;

use crate::support::*;

/// A host that has not started.
fn host_with(world: &World, plugins: impl IntoIterator<Item = Plugin>, flags: &[&str]) -> Host {
    let mut host = world.stopped_host(plugins);
    host.args.extend(flags.iter().map(|flag| flag.to_string()));
    host
}

fn system(world: &World) -> Api {
    world.within(&world.host_namespace)
}

fn set_secret(world: &World, name: &str, data: Value) {
    system(world).apply(object(SECRET, name, json!({"stringData": data})));
}

#[test]
fn flags_that_cannot_work_are_refused() {
    for (flags, says) in [
        (&["--events-listen=127.0.0.1:0"][..], "--events-secret"),
        (&["--events-secret=tokens"], "--events-listen"),
        (&["--events-sink-secret=token"], "--events-sink <URL>"),
        (&["--events-sink=ftp://127.0.0.1"], "http:// or https://"),
        (&["--events-sink=http://me:word@127.0.0.1"], "no user or password"),
    ] {
        Ran::of(homeostat().arg("run").args(flags)).says(2, &[says]);
    }
}
