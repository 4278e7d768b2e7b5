//! What must hold in every language. Run one's tests with `cargo test --test integration languages::rust`.

mod c_sdk;
mod conformance;
mod go_sdk;
mod new;
mod project;
mod python_sdk;
mod recorded;
mod stage;
mod typescript_sdk;
mod webapps;
mod webhooks;

macro_rules! languages {
    ($($language:ident,)*) => {
        const LANGUAGES: &[&str] = &[$(stringify!($language)),*];

        $(mod $language {
            tests!($language, conformance:
                the_manifest_follows_the_config,
                children_keep_their_text_and_options,
                every_state_and_phase_arrives,
                the_default_plan_converges,
                every_import_answers,
                probes_go_out_as_written_and_replies_come_back,
                every_action_is_planned_as_written,
                failures_keep_their_retry,
                a_panic_tells_its_message_and_line,
                integers_past_2_to_the_53_pass_through,
                chance_and_time_differ_between_passes_and_repeat_in_a_replay,
            );
            tests!($language, new: a_new_project_gets_ready_under_dev_and_a_saved_edit_goes_live,);
            tests!($language, webapps: webapp_has_the_same_manifest_and_status_as_in_rust,);
        })*
    };
}

macro_rules! tests {
    ($language:ident, $module:ident: $($test:ident,)*) => {$(
        #[test]
        fn $test() {
            super::$module::$test(stringify!($language));
        }
    )*};
}

languages! {
    c,
    go,
    python,
    rust,
    typescript,
}
