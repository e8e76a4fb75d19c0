package io.sluice.core.pattern;

import java.util.ArrayList;
import java.util.List;

/** Notes, while it is on, what one step asks and which matches it gives. */
final class Trace {
  record Answer(Question question, boolean yes) {}

  final List<Answer> answers = new ArrayList<>();
  final List<MatchWriter.Match> matches = new ArrayList<>();
  private boolean on;

  void start() {
    on = true;
  }

  void stop() {
    on = false;
    answers.clear();
    matches.clear();
  }

  boolean isOn() {
    return on;
  }

  void asked(Question question, boolean yes) {
    answers.add(new Answer(question, yes));
  }

  boolean hasAsked(Question question) {
    return answers.stream().anyMatch(answer -> answer.question.equals(question));
  }

  void gave(MatchWriter.Match match) {
    if (on) {
      matches.add(match);
    }
  }
}
