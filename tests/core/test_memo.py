from engine.core.memo import Memo


def remembered(memo, keys):
    return [key for key in keys if memo.get(key, lambda: 0)]


def test_heavy_values_push_out_the_least_recently_used():
    memo = Memo(10, budget=100, weigh=float)
    for key, weight in zip("abcdeaf", [20, 20, 20, 20, 20, 20, 35], strict=True):
        memo.get(key, lambda weight=weight: weight)
    assert remembered(memo, "abcdef") == ["a", "d", "e", "f"]


def test_a_few_values_stay_whatever_they_weigh():
    memo = Memo(10, budget=100, weigh=float)
    for key in "abcd":
        memo.get(key, lambda: 500)
    assert remembered(memo, "dcba") == ["d", "c", "b"]
