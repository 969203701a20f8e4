"""The quiz's questions, and its key."""

robot_arm = "c"
"""1. A robot arm tries many ways to grip a cup. Nobody shows it a good grip, but after each try it is
told how long it held on, and it uses that to decide what to try next. What kind of learning is
this? One letter.

(a) Supervised learning
(b) Unsupervised learning
(c) Reinforcement learning
"""

news_archive = "b"
"""2. A program reads 50,000 untagged news stories and sorts them into twelve piles of similar ones.
Afterwards an editor looks at the piles and gives each a name. What kind of learning did the program
do? One letter.

(a) Supervised learning
(b) Unsupervised learning
(c) Reinforcement learning
"""

supervised_tasks = "a, d, e"
"""3. Which of these are supervised learning? One or more letters.

(a) Pricing a flat, given past flats and what each sold for
(b) Finding odd payments, given past payments and nothing else
(c) Improving at chess, given the results of its own games
(d) Reading a scan, given past scans and the biopsy results
(e) Forecasting tomorrow's rain, given years of daily records
"""

regression_tasks = "b, c"
"""4. Which of these outputs call for regression rather than classification? One or more letters.

(a) The digit that a handwritten figure shows
(b) The minutes until the next bus arrives
(c) The weight of a calf in a photograph
(d) The postcode to which a letter must go
(e) Whether a loan of a given sum is repaid
"""

exam_result = "d"
"""5. A model predicts whether a student passes (1) or fails (0) from the hours that they studied. What
kind of problem is this, and why? One letter.

(a) Regression, as the input is a quantity
(b) Regression, as the output is written as a number
(c) Classification, as there is only one input
(d) Classification, as the output is a category
"""

spam_performance = "a"
"""6. A mail program watches which messages you mark as spam, and learns to filter new ones. Which of
these is a performance measure P for it? One letter.

(a) The share of new messages that it sorts rightly
(b) The sorting of new messages into spam and the rest
(c) The number of messages that you have marked
(d) The weight that it gives to each word in a message
"""

route_experience = "c"
"""7. A route planner predicts how long a trip will take. Each night it is refitted to the trips made
so far, and its mean error in minutes keeps falling. Which of these is its experience E? One letter.

(a) Its predicting how long each trip will take
(b) Its mean error in minutes on the next day
(c) Its log of past trips and their durations
(d) Its method of refitting the model each night
"""

reducible_sources = "a, b, d"
"""8. You predict a crop's yield from rainfall alone, and must keep to that one input. Which sources of
error are reducible? One or more letters.

(a) You fit a line, but the true relation bends
(b) Your fit depends on which few fields you sampled
(c) Yield depends on pests, which rain does not predict
(d) You stopped the optimiser before it converged
(e) The scales add a random error to each yield
"""

lowest_error = 0.16
"""9. Labels are y = f(x) + noise. The noise is independent of x, with mean 0 and standard deviation
0.4. What is the lowest expected squared error on new examples that any model can have? A number.
"""

missing_variance = 1.25
"""10. At one point x, the truth is f(x) = 10, and the noise has standard deviation 2. Over many
training sets a learner's predictions there average 11.5, and its expected squared error on new
labels is 7.5. What is the variance of its predictions? A number.
"""

higher_degree = "b"
"""11. You raise a polynomial's degree from 1 to 9, and keep the same small number of noisy training
points. The true function is a smooth wave. What usually happens? One letter.

(a) Bias falls and variance falls
(b) Bias falls and variance rises
(c) Bias rises and variance falls
(d) Bias rises and variance rises
"""

remedies = "c, e"
"""12. A model has a training error of 0.02 and a validation error of 0.9. The noise alone would give
about 0.1. Which steps are likely to lower the validation error? One or more letters.

(a) Give the model more hidden units
(b) Train it for more steps on the same data
(c) Collect more examples to train it on
(d) Move examples from training to validation
(e) Raise the weight of the L2 penalty
"""

third_part = "a"
"""13. You picked the best of 200 models by their validation errors. Why do you still need a test set?
One letter.

(a) The winner's validation error tends to be too low
(b) The winner's validation error tends to be too high
(c) The winner's weights were fitted to the validation rows
(d) The runner-up may do better there, and replace it
"""

spoilt_estimates = "b, d, e"
"""14. Which of these can make the test error look better than the error on new data will be? One or
more letters.

(a) Refitting the winner to the training and validation rows
(b) Selecting the features on all the rows, before splitting
(c) Scaling the test rows by the training rows' mean and spread
(d) Trying values of lambda until the test error stops falling
(e) Duplicating the rare rows, and then splitting at random
"""

number_of_fits = 61
"""15. You compare 4 learners by 5-fold cross-validation, repeated 3 times, and then fit the winner to
all the data. How many fits is that in all? A number.
"""
