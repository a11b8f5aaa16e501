"""Turns of a rolling restart that a real Ray takes minutes to reach."""

from seqgpt.engine.status import Load, Replica
from seqgpt.serving.cluster.roster import Report, Roster, View


def view(running=None, **generations):
    load = Load(0, 0, 0, 0.0, 72, 10, 0, 0, 0)
    reports = [
        Report(Replica("ready", name), n, None, load, None) for name, n in generations.items()
    ]
    return View(running or len(reports), reports)


def rolling():
    roster = Roster(2)
    roster.note(view(a=0, b=0), 0)
    roster.begin_roll(1, patience_s=100)
    return roster


def state(roster, now_s):
    now = roster.replicas(now_s)
    return now.is_rolling, now.outdated


def test_each_step_of_a_roll_gets_its_own_time():
    roster = rolling()
    roster.note(view(c=1, b=0), 90)
    assert state(roster, 180) == (True, 1)
    roster.note(view(c=1, d=1), 180)
    assert state(roster, 180) == (False, 0)


def test_a_roll_that_finds_no_room_ends_and_the_next_restart_is_a_whole_one():
    roster = rolling()
    roster.note(view(c=1), 10)
    assert state(roster, 111) == (False, 1)
    roster.note(view(c=1, b=0), 200)
    roster.begin_roll(200, patience_s=100)
    assert state(roster, 200) == (False, 1)


def test_when_serve_is_silent_no_replica_passes_for_ready():
    roster = Roster(2)
    roster.note(view(a=0, b=0), 0)
    roster.begin_roll(60, patience_s=100)
    assert [replica.state for replica in roster.replicas(60).members] == ["silent", "silent"]
    assert state(roster, 60) == (False, 0)


def test_a_replica_that_was_away_is_not_counted_twice():
    roster = Roster(2)
    for now_s, seen in enumerate([view(a=0, b=0), view(2, a=0), view(a=0), view(a=0, b=0)]):
        roster.note(seen, now_s)
        states = [replica.state for replica in roster.replicas(now_s).members]
        assert states == ["ready", ["ready", "silent", "starting", "ready"][now_s]]
    assert roster.totals["passes"] == 20
