import json


def test_classify_uses_the_running_service(service):
    body = json.loads(
        service.run("classify", "股市今天大涨", "--labels", "财经、科技", "--json").stdout
    )
    assert body["results"][0]["label"] == "财经"
    assert body["id"] in service.home.log("seqgpt560m").read_text()


def test_without_a_service_a_command_loads_the_model(own_service):
    done = own_service.run("extract", "-", "--fields", "person,city", stdin="Ship it to Oslo")
    assert done.stdout.startswith("person: (not found)\ncity: Oslo [11, 15)")


def test_bad_input_is_one_sentence(service):
    refused = service.run("classify", "The soup was cold", "--labels", "sports")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "two different labels" in refused.stderr


def test_bench_reports_each_concurrency(service):
    runs = json.loads(service.run("bench", "--clients", "1,200", "--seconds", 1, "--json").stdout)[
        "runs"
    ]
    assert [run["clients"] for run in runs] == [1, 200]
    assert set(runs[1]["statuses"]) <= {"200", "429"}
    assert all(run["latency_ms"]["generate"]["p50"] > 0 for run in runs)


def test_trace(own_service, tmp_path):
    assert "it is a folder" in own_service.run("trace", "--out", tmp_path).stderr
    own_service.run("trace", "--out", tmp_path / "trace.json", "--fields", "city")
    assert "seqgpt.generate" in (tmp_path / "trace.json").read_text()


def test_a_service_with_another_encoder_is_not_used(service):
    words = (
        "classify",
        "I love it",
        "--labels",
        "positive,negative",
        "--encoder",
        "none",
        "--json",
    )
    assert json.loads(service.run(*words).stdout)["id"] not in service.run("logs").stdout


def test_labels_given_twice_are_joined(service):
    given = ("--labels", "positive,neutral", "--labels", "negative")
    printed = service.run("classify", "I love it", *given, "--json").stdout
    assert all(f'"{label}"' in printed for label in ("positive", "neutral", "negative"))
