# Run with `promtool test rules alerts.test.yaml`. Each alert is quiet at one time and fires at a later one.
rule_files: [alerts.yaml]
tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - {series: 'homeostat_build_info{pod="a"}', values: 1x2}
      - {series: 'homeostat_build_info{pod="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: HomeostatDown, exp_alerts: []}
      - eval_time: 35m
        alertname: HomeostatDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No homeostat replica can be scraped.
              description: Look at the host's Pods, and at Prometheus's targets.
  - name: a handover is no outage, and another operator's lease is not ours
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{plugin="db", name="homeostat.plugin.db", pod="a"}', values: 1x4 0x20}
      - {series: 'leader_election_master_status{plugin="db", name="homeostat.plugin.db", pod="b"}', values: 0x5 1x4 0x14}
      - {series: 'leader_election_master_status{name="other"}', values: 0x25}
    alert_rule_test:
      - {eval_time: 8m, alertname: HomeostatPluginNotRunning, exp_alerts: []}
      - eval_time: 15m
        alertname: HomeostatPluginNotRunning
        exp_alerts:
          - exp_labels: {severity: critical, plugin: db}
            exp_annotations:
              summary: No replica holds the lease of plugin db.
              description: The host's log says why it cannot take or renew the Lease.
  - name: a rolling restart is not flapping
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{plugin="db", name="homeostat.plugin.db", pod="a"}', values: 1 0 1x20 0 1 0 1 0 1 0 1}
    alert_rule_test:
      - {eval_time: 10m, alertname: HomeostatLeaseFlapping, exp_alerts: []}
      - eval_time: 30m
        alertname: HomeostatLeaseFlapping
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: The lease of plugin db keeps lapsing or changing hands.
              description: The API server may be slow, or a replica short of processor time.
  - name: a held version, but not a canary
    interval: 1m
    input_series:
      - {series: 'homeostat_plugin_state{plugin="db", state="Held"}', values: 1x30}
      - {series: 'homeostat_plugin_state{plugin="web", state="Canary"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: HomeostatVersionNotServing, exp_alerts: []}
      - eval_time: 20m
        alertname: HomeostatVersionNotServing
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db, state: Held}
            exp_annotations:
              summary: The offered version of plugin db is Held.
              description: Run `homeostat status db` to see why, and whether an earlier version serves.
  - name: only a failure that lasts
    interval: 1m
    input_series:
      - {series: 'homeostat_parents_failing{plugin="db"}', values: 2x9 0 2x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: HomeostatParentsFailing, exp_alerts: []}
      - eval_time: 30m
        alertname: HomeostatParentsFailing
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: Passes of plugin db fail for 2 of its parents.
              description: Each parent's Reconciled condition and Events say why.
  - name: a trap, but not a conflict
    interval: 1m
    input_series:
      - {series: 'homeostat_pass_failures_total{plugin="db", reason="Trapped"}', values: 0x10 1x10}
      - {series: 'homeostat_pass_failures_total{plugin="db", reason="Conflict"}', values: 0+1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: HomeostatPluginStopped, exp_alerts: []}
      - eval_time: 15m
        alertname: HomeostatPluginStopped
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: Plugin db has crashed or gone past one of its limits.
              description: The host's log has the backtrace, or names the limit.
  - name: waits grow from under a second to minutes
    interval: 1m
    input_series:
      - {series: 'workqueue_queue_duration_seconds_bucket{plugin="db", le="1.0"}', values: 0+10x20 200x40}
      - {series: 'workqueue_queue_duration_seconds_bucket{plugin="db", le="60.0"}', values: 0+10x20 200x40}
      - {series: 'workqueue_queue_duration_seconds_bucket{plugin="db", le="300.0"}', values: 0+10x61}
      - {series: 'workqueue_queue_duration_seconds_bucket{plugin="db", le="+Inf"}', values: 0+10x61}
    alert_rule_test:
      - {eval_time: 20m, alertname: HomeostatQueueSlow, exp_alerts: []}
      - eval_time: 55m
        alertname: HomeostatQueueSlow
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: Parents of plugin db wait more than 30 seconds for a pass.
              description: Raise its limits.workers, or find what makes its passes slow.
  - name: a pass that goes on
    interval: 1m
    input_series:
      - {series: 'workqueue_longest_running_processor_seconds{plugin="db"}', values: 0+60x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: HomeostatPassStuck, exp_alerts: []}
      - eval_time: 7m
        alertname: HomeostatPassStuck
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: A pass of plugin db has run for more than five minutes.
              description: It is waiting for the API server, or for the answer to a call.
  - name: refusals, but not conflicts
    interval: 1m
    input_series:
      - {series: 'rest_client_requests_total{plugin="db", code="409"}', values: 0+10x50}
      - {series: 'rest_client_requests_total{plugin="db", code="403"}', values: 0x20 0+10x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: HomeostatApiRequestsFailing, exp_alerts: []}
      - eval_time: 45m
        alertname: HomeostatApiRequestsFailing
        exp_alerts:
          - exp_labels: {severity: warning, plugin: db}
            exp_annotations:
              summary: More than a tenth of the API requests for plugin db fail.
              description: For 403, compare the host's roles with what `homeostat rbac` prints.
