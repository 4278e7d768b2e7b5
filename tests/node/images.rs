//! Stand-ins for the official images, made of the real programs, under the same names and paths.

use homeostat::image::Image;
use homeostat_runtime::delivery::oci;

use crate::cluster::REGISTRY;
use crate::parts::{self, ETCD_VERSIONS, REDIS_VERSION};
use crate::support::*;

fn publish(image: &Image, name: &str) {
    let to = format!("{REGISTRY}/{name}").parse().unwrap();
    block_on(oci::push(&image.artifact().unwrap(), &to, true)).or_fail("publish an image");
}

fn with_busybox(applets: &[&str], mut config: Value) -> Image {
    config["Env"] = json!(["PATH=/usr/local/bin:/bin"]);
    let mut image = Image::new(config);
    for applet in applets {
        image.add_program(&format!("/bin/{applet}"), &parts::guest().join("busybox")).unwrap();
    }
    image
}

pub fn publish_pause_and_busybox() {
    publish(&with_busybox(&["sleep"], json!({"Entrypoint": ["sleep", "inf"], "User": "65535"})), "pause:1");
    publish(&with_busybox(&["sh", "sleep", "tail"], json!({"Cmd": ["sh"]})), "library/busybox:1.37");
}

pub fn publish_etcd_and_redis() {
    for version in ETCD_VERSIONS {
        let mut image = Image::new(json!({"Cmd": ["/usr/local/bin/etcd"], "Env": ["PATH=/usr/local/bin"]}));
        for program in ["etcd", "etcdctl", "etcdutl"] {
            let source = programs::etcd(version).join(program);
            image.add_program(&format!("/usr/local/bin/{program}"), &source).unwrap();
        }
        publish(&image, &format!("etcd-development/etcd:v{version}"));
    }

    let config =
        json!({"Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["redis-server"], "WorkingDir": "/data"});
    let mut image = with_busybox(&["sh"], config);
    let entrypoint = "#!/bin/sh\ncase $1 in -*) set -- redis-server \"$@\";; esac\nexec \"$@\"\n";
    image.add("/usr/local/bin/docker-entrypoint.sh", 0o755, Some(entrypoint.into()));
    for program in ["redis-server", "redis-cli"] {
        let source = parts::package("redis-server").join(program);
        image.add_program(&format!("/usr/local/bin/{program}"), &source).unwrap();
    }
    publish(&image, &format!("library/redis:{REDIS_VERSION}"));
}
