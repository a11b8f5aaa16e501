"""Why is it slow? Collecting, judging and acting, each apart from showing."""
