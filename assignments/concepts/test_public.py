"""These tests check only that each answer is well formed. They cannot tell whether it is right."""

from autograder import as_choice, as_choices, as_number, question


@question("robot_arm", points=0)
def test_form_of_robot_arm(student):
    """The answer is one letter from a to c."""
    as_choice(student.robot_arm, "abc")


@question("news_archive", points=0)
def test_form_of_news_archive(student):
    """The answer is one letter from a to c."""
    as_choice(student.news_archive, "abc")


@question("supervised_tasks", points=0)
def test_form_of_supervised_tasks(student):
    """The answer is one or more letters from a to e."""
    as_choices(student.supervised_tasks, "abcde")


@question("regression_tasks", points=0)
def test_form_of_regression_tasks(student):
    """The answer is one or more letters from a to e."""
    as_choices(student.regression_tasks, "abcde")


@question("exam_result", points=0)
def test_form_of_exam_result(student):
    """The answer is one letter from a to d."""
    as_choice(student.exam_result, "abcd")


@question("spam_performance", points=0)
def test_form_of_spam_performance(student):
    """The answer is one letter from a to d."""
    as_choice(student.spam_performance, "abcd")


@question("route_experience", points=0)
def test_form_of_route_experience(student):
    """The answer is one letter from a to d."""
    as_choice(student.route_experience, "abcd")


@question("reducible_sources", points=0)
def test_form_of_reducible_sources(student):
    """The answer is one or more letters from a to e."""
    as_choices(student.reducible_sources, "abcde")


@question("lowest_error", points=0)
def test_form_of_lowest_error(student):
    """The answer is a number, without quotes."""
    as_number(student.lowest_error)


@question("missing_variance", points=0)
def test_form_of_missing_variance(student):
    """The answer is a number, without quotes."""
    as_number(student.missing_variance)


@question("higher_degree", points=0)
def test_form_of_higher_degree(student):
    """The answer is one letter from a to d."""
    as_choice(student.higher_degree, "abcd")


@question("remedies", points=0)
def test_form_of_remedies(student):
    """The answer is one or more letters from a to e."""
    as_choices(student.remedies, "abcde")


@question("third_part", points=0)
def test_form_of_third_part(student):
    """The answer is one letter from a to d."""
    as_choice(student.third_part, "abcd")


@question("spoilt_estimates", points=0)
def test_form_of_spoilt_estimates(student):
    """The answer is one or more letters from a to e."""
    as_choices(student.spoilt_estimates, "abcde")


@question("number_of_fits", points=0)
def test_form_of_number_of_fits(student):
    """The answer is a number, without quotes."""
    as_number(student.number_of_fits)
