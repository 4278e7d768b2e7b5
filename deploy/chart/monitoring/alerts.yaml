# Prometheus rules for homeostat. `namespace` is the label that Prometheus gives the host's Pods, where it does.
groups:
  - name: homeostat
    rules:
      - alert: HomeostatDown
        expr: absent(homeostat_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No homeostat replica can be scraped.
          description: Look at the host's Pods, and at Prometheus's targets.
      - alert: HomeostatPluginNotRunning
        expr: max by (namespace, plugin) (leader_election_master_status{name=~"homeostat[.]plugin[.].+"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica holds the lease of plugin {{ $labels.plugin }}.
          description: The host's log says why it cannot take or renew the Lease.
      - alert: HomeostatLeaseFlapping
        expr: max by (namespace, plugin) (changes(leader_election_master_status{name=~"homeostat[.]plugin[.].+"}[15m])) > 6
        labels: {severity: warning}
        annotations:
          summary: The lease of plugin {{ $labels.plugin }} keeps lapsing or changing hands.
          description: The API server may be slow, or a replica short of processor time.
      - alert: HomeostatVersionNotServing
        expr: max by (namespace, plugin, state) (homeostat_plugin_state{state=~"Held|RolledBack|Refused|Waiting"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The offered version of plugin {{ $labels.plugin }} is {{ $labels.state }}.
          description: Run `homeostat status {{ $labels.plugin }}` to see why, and whether an earlier version serves.
      - alert: HomeostatParentsFailing
        expr: max by (namespace, plugin) (homeostat_parents_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Passes of plugin {{ $labels.plugin }} fail for {{ $value }} of its parents.
          description: Each parent's Reconciled condition and Events say why.
      - alert: HomeostatPluginStopped
        expr: sum by (namespace, plugin) (increase(homeostat_pass_failures_total{reason=~"Trapped|ActionCrashed|LimitExceeded"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Plugin {{ $labels.plugin }} has crashed or gone past one of its limits.
          description: The host's log has the backtrace, or names the limit.
      - alert: HomeostatQueueSlow
        expr: >-
          histogram_quantile(0.9, sum by (namespace, plugin, le)
          (rate(workqueue_queue_duration_seconds_bucket{plugin!=""}[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Parents of plugin {{ $labels.plugin }} wait more than 30 seconds for a pass.
          description: Raise its limits.workers, or find what makes its passes slow.
      - alert: HomeostatPassStuck
        expr: max by (namespace, plugin) (workqueue_longest_running_processor_seconds{plugin!=""}) > 300
        labels: {severity: warning}
        annotations:
          summary: A pass of plugin {{ $labels.plugin }} has run for more than five minutes.
          description: It is waiting for the API server, or for the answer to a call.
      - alert: HomeostatApiRequestsFailing
        expr: >-
          sum by (namespace, plugin) (rate(rest_client_requests_total{plugin!="", code=~"401|403|429|5..|<error>"}[5m]))
          / sum by (namespace, plugin) (rate(rest_client_requests_total{plugin!=""}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than a tenth of the API requests for plugin {{ $labels.plugin }} fail.
          description: For 403, compare the host's roles with what `homeostat rbac` prints.
