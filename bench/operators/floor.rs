//! The least that any operator must send: no list, no watch and no comparison, only three writes for each parent.

use futures::{StreamExt, stream};

use super::{
    WORKERS,
    contender::Contender,
    server::{Server, Write},
    webapp::Parent,
};

/// Does nothing for a contender that is an operator.
pub async fn write_all(contender: Contender, server: &Server, parents: &[Parent]) {
    if contender == Contender::Floor {
        stream::iter(parents).for_each_concurrent(WORKERS, |one| by_apply(server, one)).await;
    }
}

async fn by_apply(server: &Server, parent: &Parent) {
    let [path, deployment, service] = parent.paths();
    server.write(Write::Apply, &deployment, &parent.deployment()).await;
    server.write(Write::Apply, &service, &parent.service()).await;
    let mut object = parent.bare();
    object["status"] = parent.status();
    server.write(Write::Apply, &format!("{path}/status"), &object).await;
}
