import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from dash.testing.wait import until

from components.replies.channels import answer
from components.runtime import scheduler as rules
from components.runtime.scheduler import Priority, Scheduler

URGENT, BACKGROUND, SPARE = Priority


@pytest.fixture
def scheduler(monkeypatch):
    monkeypatch.setattr(rules, "FRESH_SECONDS", 60)
    return Scheduler()


def use(scheduler, job, seconds, finished=False):
    turn = scheduler.enter(job, BACKGROUND, 0)
    turn.cpu_at_start = time.thread_time() - seconds
    scheduler.leave(turn, finished)


def test_background_work_goes_one_at_a_time_and_a_main_plot_does_not_wait_for_it(scheduler):
    assert scheduler.enter(1, BACKGROUND, 0)
    assert scheduler.enter(2, BACKGROUND, 0.01) is None
    assert scheduler.enter(3, URGENT, 0)


def test_a_long_search_is_not_urgent_until_it_has_finished(scheduler):
    use(scheduler, 1, 1.0)
    turn = scheduler.enter(1, URGENT, 0)
    assert turn.priority == BACKGROUND
    scheduler.leave(turn, finished=True)
    assert scheduler.enter(1, URGENT, 0).priority == URGENT


def test_a_new_job_goes_before_one_that_has_had_time(scheduler):
    def queue(job):
        turn = scheduler.enter(job, BACKGROUND, 10)
        order.append(job)
        scheduler.leave(turn, finished=True)

    use(scheduler, 1, 1.0)
    order, running = [], scheduler.enter(0, BACKGROUND, 0)
    with ThreadPoolExecutor(2) as pool:
        for job in (1, 2):
            pool.submit(queue, job)
            until(lambda job=job: len(scheduler._waiting) == job, 10, poll=0.001)
        scheduler.leave(running, finished=True)
    assert order == [2, 1]


def test_a_turn_stuck_in_one_step_lets_others_in_up_to_a_limit():
    scheduler = Scheduler()
    turns = [scheduler.enter(job, BACKGROUND, 0.5) for job in range(rules.MAX_BACKGROUND + 1)]
    assert [bool(turn) for turn in turns] == [True] * rules.MAX_BACKGROUND + [False]
    assert scheduler.enter(9, URGENT, 0)


def test_a_busy_process_asks_a_panel_to_wait_unless_its_reply_is_ready(
    scheduler, fresh_services, monkeypatch
):
    ready = {"panel": "coefficients", "query": "family=step"}
    first = answer(fresh_services, "panel", ready)
    fresh_services.resources.scheduler.enter(0, BACKGROUND, 0)
    monkeypatch.setattr(rules, "MAX_WAITING", 0)
    assert answer(fresh_services, "panel", ready) == first
    assert answer(fresh_services, "panel", {"panel": "sizes"}).keys() == {"more", "wait"}
    assert answer(fresh_services, "main", {"query": "family=haar"})["figure"]


def test_settling_takes_only_spare_time_and_keeps_nobody_waiting(scheduler):
    panel = scheduler.enter(1, BACKGROUND, 0)
    assert scheduler.enter(2, SPARE, 0.01) is None
    scheduler.leave(panel, finished=True)
    assert scheduler.enter(2, SPARE, 0)
    assert scheduler.enter(3, SPARE, 0.01) is None
    assert scheduler.enter(4, BACKGROUND, 0)
    assert scheduler.enter(5, URGENT, 0)
