"""The display name of each error figure."""

from explorer.text import Message, tr

ERROR_NAMES = {
    "training": Message("Training error"),
    "leave_one_out": Message("Leave-one-out error"),
    "weighted_leave_one_out": Message("Leave-one-out error, weighted by the priors"),
    "test": Message("Test error"),
    "true": Message("True error of this classifier"),
    "bayes": Message("Bayes error P*"),
    "bayes_bracket": Message("Bayes error P*, estimated range"),
    "bayes_interval": Message("Bayes error P*, range with 95% sampling error"),
    "nn_limit": Message("1-NN limit"),
    "cover_hart_upper": Message("Cover–Hart upper bound"),
    "knn_limit": Message("k-NN limit"),
    "knn_upper": Message("k-NN upper bound"),
    "log_likelihood": Message("Leave-one-out log-likelihood"),
    "squared_error": Message("Integrated squared error"),
}


def get_error_name(key: str, fold_count: int | None) -> Message:
    """Return the name of the figure `key`. With a `fold_count`, held-out figures are k-fold."""
    if fold_count is None:
        return ERROR_NAMES[key]
    return {
        "leave_one_out": Message("{k}-fold error", k=fold_count),
        "weighted_leave_one_out": Message("{k}-fold error, weighted by the priors", k=fold_count),
        "log_likelihood": Message("{k}-fold log-likelihood", k=fold_count),
    }.get(key, ERROR_NAMES[key])


def get_held_out_name(fold_count: int | None, is_weighted: bool = False) -> str:
    """Return the short, translated name of the held-out error, for a table row or a button."""
    if fold_count is None:
        return tr("Leave-one-out, weighted") if is_weighted else tr("Leave-one-out")
    if is_weighted:
        return tr("{k}-fold, weighted", k=fold_count)
    return tr("{k}-fold", k=fold_count)


def describe_folds(fold_count: int) -> Message:
    return Message(
        "Leave-one-out is too slow for this fit, so {k}-fold cross-validation is used.",
        k=fold_count,
    )
