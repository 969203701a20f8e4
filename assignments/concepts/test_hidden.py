"""Titles are shown before the key is, so they name only the topic. The hints need `--reveal`."""

from autograder import assert_choices, assert_same, question


@question("robot_arm", points=1)
def test_robot_arm(student, reference):
    """The robot arm."""
    hints = {
        "a": "that needs the right grip as a label, and the arm only gets a score for its own.",
        "b": "that has no feedback at all, but here each try is scored.",
        "c": "the arm acts, gets a reward, and is never shown the right action.",
    }
    assert_choices(student.robot_arm, reference.robot_arm, hints)


@question("news_archive", points=1)
def test_news_archive(student, reference):
    """The news archive."""
    hints = {
        "a": "the names came afterwards, so the program never learnt from them.",
        "b": "it found structure in the inputs alone.",
        "c": "the program took no actions that earned a reward.",
    }
    assert_choices(student.news_archive, reference.news_archive, hints)


@question("supervised_tasks", points=1)
def test_supervised_tasks(student, reference):
    """Which tasks are supervised."""
    hints = {
        "a": "each example comes with the number to predict.",
        "b": "no payment is marked as odd, so there are no labels.",
        "c": "a win is a late reward, not the right move for each position.",
        "d": "each scan comes with its true diagnosis.",
        "e": "each day's label is in the next day's record, although nobody added it by hand.",
    }
    assert_choices(student.supervised_tasks, reference.supervised_tasks, hints)


@question("regression_tasks", points=1)
def test_regression_tasks(student, reference):
    """Which tasks are regression."""
    hints = {
        "a": "digits are names here: a 7 is no closer to being an 8 than a 1.",
        "b": "time is a quantity, and a near miss is better than a far one.",
        "c": "weight is a quantity, whatever the input is.",
        "d": "a postcode is a name written in digits, and an average of two means nothing.",
        "e": "the input is a quantity, but the output is yes or no.",
    }
    assert_choices(student.regression_tasks, reference.regression_tasks, hints)


@question("exam_result", points=1)
def test_exam_result(student, reference):
    """Predicting an exam result."""
    hints = {
        "a": "the kind of input does not decide it.",
        "b": "0 and 1 only stand for two classes.",
        "c": "the number of inputs does not decide it.",
        "d": "the kind of output decides, and this one is pass or fail.",
    }
    assert_choices(student.exam_result, reference.exam_result, hints)


@question("spam_performance", points=1)
def test_spam_performance(student, reference):
    """The spam filter's performance measure."""
    hints = {
        "a": "it is a number that says how well the task is done.",
        "b": "that is the task T.",
        "c": "that is the amount of experience E.",
        "d": "that is the model, which P judges.",
    }
    assert_choices(student.spam_performance, reference.spam_performance, hints)


@question("route_experience", points=1)
def test_route_experience(student, reference):
    """The route planner's experience."""
    hints = {
        "a": "that is the task T.",
        "b": "that is the performance measure P.",
        "c": "this is the data that it learns from.",
        "d": "that is the learner, which turns experience into a model.",
    }
    assert_choices(student.route_experience, reference.route_experience, hints)


@question("reducible_sources", points=1)
def test_reducible_sources(student, reference):
    """Which errors are reducible."""
    hints = {
        "a": "that is bias, which a more flexible model removes.",
        "b": "that is variance, which more data reduces.",
        "c": "with rainfall as the only input, no model can see them.",
        "d": "training for longer gives a better model of the same data.",
        "e": "no model can predict the noise in a new label.",
    }
    assert_choices(student.reducible_sources, reference.reducible_sources, hints)


@question("lowest_error", points=1)
def test_lowest_error(student, reference):
    """The lowest possible error."""
    assert_same(student.lowest_error, reference.lowest_error)


@question("missing_variance", points=1)
def test_missing_variance(student, reference):
    """The missing variance."""
    assert_same(student.missing_variance, reference.missing_variance)


@question("higher_degree", points=1)
def test_higher_degree(student, reference):
    """Raising the degree."""
    hints = {
        "a": "a more flexible curve follows the noise of its sample more closely.",
        "b": "the average fit gets closer, but each single fit is swayed more by its sample.",
        "c": "that is what a simpler or more regularised model does.",
        "d": "a higher degree includes every lower one, so the average fit can get closer.",
    }
    assert_choices(student.higher_degree, reference.higher_degree, hints)


@question("remedies", points=1)
def test_remedies(student, reference):
    """Choosing a remedy."""
    hints = {
        "a": "it already fits the noise, and more freedom adds variance.",
        "b": "the training error is already below the noise.",
        "c": "more data reduces variance, which is the trouble here.",
        "d": "that measures the error more exactly, but leaves less to learn from.",
        "e": "a stronger penalty trades some bias for less variance.",
    }
    assert_choices(student.remedies, reference.remedies, hints)


@question("third_part", points=1)
def test_third_part(student, reference):
    """Why there is a test set."""
    hints = {
        "a": "it won partly by luck on those rows, so only fresh rows give an honest estimate.",
        "b": "the lowest of many noisy scores errs on the low side.",
        "c": "its weights came from the training rows. It was the choice that used the validation rows.",
        "d": "choosing by the test rows would make them a second validation set.",
    }
    assert_choices(student.third_part, reference.third_part, hints)


@question("spoilt_estimates", points=1)
def test_spoilt_estimates(student, reference):
    """What spoils a test estimate."""
    hints = {
        "a": "the test rows stay unseen, so the estimate stays honest.",
        "b": "the test labels then helped to choose the features.",
        "c": "that is just what will be done to new data.",
        "d": "the test rows then steer the choice.",
        "e": "copies of a test row end up in the training set.",
    }
    assert_choices(student.spoilt_estimates, reference.spoilt_estimates, hints)


@question("number_of_fits", points=1)
def test_number_of_fits(student, reference):
    """Counting the fits."""
    assert_same(student.number_of_fits, reference.number_of_fits)
