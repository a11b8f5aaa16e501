"""Requests that schemathesis makes from our own description, valid and not."""

from tests.support.jobs import create, wait_for_state

# These would restart the service under the test, or remove the job that the others need.
SPARED = "^/v1/admin/(restart|check)$"


def test_no_request_gets_a_5xx(own_service, tmp_path):
    service = own_service.up("--encoder", "none")
    job = create(
        service, b"text,known\nI love it,positive\nNo,negative", known_column="known"
    ).json()
    wait_for_state(service, job, "done")
    (config := tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.job_id" = "{job["id"]}"\n'
    )
    options = {
        "--checks": "not_a_server_error,response_schema_conformance",
        "--header": f"Authorization: {service.admin['Authorization']}",
        "--exclude-path-regex": SPARED,
        "--exclude-operation-id": "delete_v1_jobs__job_id__delete",
        "--phases": "coverage,fuzzing",
        "--max-examples": service.env.get("EXAMPLES", 10),
        "--seed": 0,
        "--generation-database": "none",
    }
    words = [word for option in options.items() for word in option]
    done = service.run(
        "--config-file",
        config,
        "run",
        f"{service.url}/openapi.json",
        *words,
        program="st",
        cwd=tmp_path,
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
