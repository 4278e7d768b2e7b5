//! Decides which broker may restart now. It remembers nothing, so the host may be killed at any point of a roll.

use super::survey::Survey;

#[derive(Clone, Copy)]
pub struct Broker {
    pub id: i32,
    pub is_ready: bool,
    /// Its Pod is not what the spec asks for.
    pub is_outdated: bool,
}

/// The broker whose turn it is, and whether it may stop. `survey` is None where the cluster cannot be asked.
pub fn next(brokers: &[Broker], survey: Option<&Survey>) -> Option<(i32, Result<(), String>)> {
    // One that is down goes first, since the new spec may be what mends it. The active controller goes last, so
    // that there is one election.
    let is_leader = |broker: &Broker| survey.is_some_and(|survey| survey.quorum.leader == broker.id);
    let outdated = brokers.iter().filter(|broker| broker.is_outdated);
    let broker = outdated.min_by_key(|broker| (broker.is_ready, is_leader(broker)))?;
    let verdict = match survey {
        None if broker.is_ready => Err("the cluster cannot be asked".to_owned()),
        None => Ok(()),
        Some(survey) => match brokers.iter().find(|other| !survey.is_up(other.id)) {
            // So an image that does not start takes down one broker and no more.
            Some(down) if broker.is_ready => Err(format!("broker {} is not up", down.id)),
            _ => may_stop(broker, survey),
        },
    };
    Some((broker.id, verdict))
}

fn may_stop(broker: &Broker, survey: &Survey) -> Result<(), String> {
    let (id, quorum) = (broker.id, &survey.quorum);
    let left = |ids: &[i32]| ids.iter().filter(|&&other| other != id && survey.is_up(other)).count();
    let votes = quorum.voters.contains(&id) && (broker.is_ready || quorum.caught_up.contains(&id));
    if votes && left(&quorum.caught_up) <= quorum.voters.len() / 2 {
        return Err("the controllers would have no majority without it".to_owned());
    }
    // Kafka goes on listing a partition's last in-sync replica after that has stopped.
    let mut served =
        survey.partitions.iter().filter(|(it, _)| survey.is_active(id) && it.in_sync.contains(&id));
    match served.find(|(partition, minimum)| left(&partition.in_sync) < *minimum) {
        Some((partition, minimum)) => {
            Err(format!("{partition} would fall under its minimum of {minimum} in-sync replicas"))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::admin::{Partition, Quorum};

    /// Three outdated brokers that are all well, and one partition with a minimum of 2.
    fn cluster() -> (Vec<Broker>, Survey) {
        let all = vec![0, 1, 2];
        let brokers = all.iter().map(|&id| Broker { id, is_ready: true, is_outdated: true }).collect();
        let partition =
            Partition { topic: "t".into(), index: 0, replicas: all.clone(), in_sync: all.clone() };
        let survey = Survey {
            answering: all.iter().copied().collect(),
            fenced: all.iter().map(|&id| (id, false)).collect(),
            quorum: Quorum { leader: 0, voters: all.clone(), caught_up: all },
            partitions: vec![(partition, 2)],
            ..Survey::default()
        };
        (brokers, survey)
    }

    #[track_caller]
    fn refusal(brokers: &[Broker], survey: &Survey) -> String {
        next(brokers, Some(survey)).unwrap().1.unwrap_err()
    }

    #[test]
    fn the_active_controller_goes_last() {
        let (mut brokers, survey) = cluster();
        for id in [1, 2, 0] {
            assert_eq!(next(&brokers, Some(&survey)), Some((id, Ok(()))));
            brokers[id as usize].is_outdated = false;
        }
        assert_eq!(next(&brokers, Some(&survey)), None);
    }

    #[test]
    fn a_broker_stays_exactly_while_a_partition_needs_it() {
        for (in_sync, minimum, may_stop) in [
            (vec![0, 1], 2, false),
            (vec![0, 1, 2], 3, false),
            (vec![1], 1, false),
            (vec![0, 1], 1, true),
            (vec![0, 2], 2, true),
        ] {
            let (brokers, mut survey) = cluster();
            (survey.partitions[0].0.in_sync, survey.partitions[0].1) = (in_sync.clone(), minimum);
            let (id, verdict) = next(&brokers, Some(&survey)).unwrap();
            assert_eq!((id, verdict.is_ok()), (1, may_stop), "{in_sync:?} with a minimum of {minimum}");
        }
    }

    #[test]
    fn a_broker_that_has_just_died_or_a_lagging_controller_holds_up_the_others() {
        let (brokers, mut survey) = cluster();
        survey.quorum.caught_up = vec![0, 1];
        assert!(refusal(&brokers, &survey).contains("no majority"));
        survey.answering.remove(&2);
        assert_eq!(refusal(&brokers, &survey), "broker 2 is not up");
    }

    #[test]
    fn a_broker_that_is_down_goes_first_unless_kafka_still_needs_it() {
        let (mut brokers, mut survey) = cluster();
        brokers[2].is_ready = false;
        survey.answering.remove(&2);
        survey.partitions[0].0.in_sync = vec![2];
        assert!(refusal(&brokers, &survey).contains("t-0 would fall under"));
        survey.fenced.insert(2, true);
        assert_eq!(next(&brokers, Some(&survey)), Some((2, Ok(()))));
    }

    #[test]
    fn with_no_answer_only_a_broker_that_is_down_restarts() {
        let (mut brokers, _) = cluster();
        assert!(next(&brokers, None).unwrap().1.is_err());
        brokers[1].is_ready = false;
        assert_eq!(next(&brokers, None), Some((1, Ok(()))));
    }
}
