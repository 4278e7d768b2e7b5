// hs_replay, with a plugin whose hs_desire each test supplies. It is given tests/fixtures/recording.json, and
// the same with another format.

#include "../testing/recording.h"

#include <assert.h>
#include <string.h>

static const char *recording;
static void (*desire)(const hs_pass *, hs_children *);

const hs_failure *hs_describe(hs_json *manifest) {
  *manifest = hs_parse(hs_bytes_of(
      "{\"controllers\": [{\"name\": \"main\", \"owns\": [{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}]}]}"));
  return NULL;
}

const hs_failure *hs_desire(const hs_pass *pass, hs_children *children) {
  desire(pass, children);
  return NULL;
}

const hs_failure *hs_reconcile(const hs_pass *pass, hs_diff diff, hs_plan *plan) {
  hs_converge(pass, diff, plan);
  return NULL;
}

static hs_replayed replay(void (*with)(const hs_pass *, hs_children *)) {
  desire = with;
  return hs_replay(recording);
}

static void look(const hs_pass *pass, hs_children *children) {
  (void)children;
  assert(hs_is_string(HS_AT(hs_config(), "greeting"), "hi") && hs_now_ms() == 1798197600123);
  hs_json object;
  assert(!hs_get(hs_beside(pass, "v1", "ConfigMap", "words"), &object));
  assert(hs_is_string(HS_AT(object, "data", "text"), "héllo"));
  assert(!hs_get(hs_beside(pass, "v1", "ConfigMap", "absent"), &object) && !object.text);
  assert(!hs_get(hs_beside(pass, "v1", "Pod", "b"), &object) && !object.text);
  assert(strcmp(hs_get(hs_beside(pass, "v1", "ConfigMap", "late"), &object)->reason, "NotSynced") == 0);
  hs_list found;
  assert(!hs_find((hs_query){"v1", "ConfigMap", "home", "app=a, tier in (x, y)"}, &found) &&
         found.count == 1);
  assert(!hs_live_children("v1", "Pod", &found) && found.count == 2);
  assert(hs_last_outcomes().items[0].reply->code == 500 && hs_last_outcomes().items[0].error->maybe_applied);

  hs_reply reply;
  hs_request health = {.exchange = HS_HTTP, .method = "GET", .url = "http://a.home.svc/health"};
  assert(strcmp(hs_probe(health, &reply)->reason, "Timeout") == 0);
  for (int again = 0; again < 2; again++) {
    assert(!hs_probe(health, &reply) && reply.body.length == 3 &&
           memcmp(reply.body.data, "\xff\0\1", 3) == 0);
  }
  hs_request ping = {.exchange = HS_TCP, .host = "10.0.0.1", .port = 6379, .body = hs_bytes_of("PING")};
  assert(!hs_probe(ping, &reply) && reply.body.length == 4);
  const char *command[] = {"cat", "-", NULL};
  hs_request cat = {.exchange = HS_EXEC, .pod = hs_beside(pass, "v1", "Pod", "a"), .command = command};
  assert(!hs_probe(cat, &reply) && reply.code == 3);
}

static const char *image;

static void add_pod(hs_children *children, const char *name, hs_json spec) {
  hs_json body = HS_OBJECT({"apiVersion", hs_string("v1")}, {"kind", hs_string("Pod")},
                           {"metadata", HS_OBJECT({"name", hs_string(name)})}, {"spec", spec});
  hs_add_child(children, (hs_child){.body = body});
}

static void three_pods(const hs_pass *pass, hs_children *children) {
  (void)pass;
  add_pod(children, "a", HS_OBJECT({"containers", HS_ARRAY(HS_OBJECT({"image", hs_string(image)}))}));
  add_pod(children, "b", (hs_json){0});
  add_pod(children, "taken", (hs_json){0});
}

static void ignore_an_error(const hs_pass *pass, hs_children *children) {
  (void)children;
  hs_json object;
  assert(hs_get(hs_beside(pass, "v1", "ConfigMap", "other"), &object));
}

int main(int count, char **arguments) {
  assert(count == 3);
  recording = arguments[1];
  hs_replayed looked = replay(look);
  assert(!looked.failure && looked.plan.step_count == 2 && looked.plan.steps[0].action == HS_DELETE);

  image = "web:1";
  hs_diff diff = replay(three_pods).diff;
  assert(diff.count == 4 && diff.items[0].state == HS_IN_SYNC && diff.items[1].state == HS_MISSING);
  assert(diff.items[2].state == HS_FOREIGN && strcmp(diff.items[2].owner, "Job other") == 0);
  assert(diff.items[3].state == HS_SURPLUS && strcmp(diff.items[3].target.name, "old") == 0);
  image = "web:2";
  assert(replay(three_pods).diff.items[0].state == HS_DRIFTED);

  assert(strstr(replay(ignore_an_error).failure->message, "did not read ConfigMap other"));
  assert(strstr(hs_replay(arguments[2]).failure->message, "is not homeostat.dev/recording/v1"));
  assert(strstr(hs_replay("").failure->message, "cannot read"));
}
