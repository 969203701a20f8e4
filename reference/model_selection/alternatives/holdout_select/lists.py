"""Works on lists, and predicts row by row."""


def holdout_select(learners, loss, X, y, split):
    def evaluate(fit, train, held_out):
        predict = fit([X[row].tolist() for row in train], [y[row] for row in train])
        return loss([y[row] for row in held_out], [predict(X[row]) for row in held_out])

    train, validation, test = map(list, split)
    best = min(range(len(learners)), key=lambda index: evaluate(learners[index], train, validation))
    return [best, evaluate(learners[best], validation + train, test)]
