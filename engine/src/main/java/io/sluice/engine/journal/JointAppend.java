package io.sluice.engine.journal;

import static java.util.Objects.requireNonNull;

import io.sluice.storage.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Entries for several journals, which get one number and are stored all or none. */
public final class JointAppend {
  private record Part(Journal journal, Arrival arrival, Map<String, String> offsets) {}

  private final Journals journals;
  private final List<Part> parts = new ArrayList<>();
  private final Map<Journal, Entry> entries = new HashMap<>();
  private final Map<Journal, Map<String, String>> bareOffsets = new LinkedHashMap<>();

  public JointAppend(Journals journals) {
    this.journals = journals;
  }

  /** The journal must be stored if the storage is durable, and take no other entry meanwhile. */
  public void add(Journal journal, Arrival arrival, Map<String, String> offsets) {
    parts.add(new Part(journal, arrival, offsets));
  }

  /** As {@link #add}, for offsets that go with no entry. */
  public void addOffsets(Journal journal, Map<String, String> offsets) {
    bareOffsets.put(journal, offsets);
  }

  /** Adds the entries, and runs {@code show} before {@link Sequence#still} can see them. */
  public void write(Runnable show) {
    parts.forEach(part -> part.journal.makeRoom());
    var unused =
        journals
            .sequence()
            .next(
                journals.storage().isDurable(),
                number -> {
                  List<Log.Append<Entry>> appends = new ArrayList<>();
                  Map<Journal, Head> heads = new HashMap<>();
                  for (Part part : parts) {
                    Head head = part.journal.head();
                    Entry entry =
                        Entry.of(number, head.end().event() + part.arrival.size(), part.arrival);
                    Head next = head.after(entry, part.offsets);
                    entries.put(part.journal, entry);
                    heads.put(part.journal, next);
                    part.journal.toAppend(List.of(entry), next).ifPresent(appends::add);
                  }
                  bareOffsets.forEach(
                      (journal, offsets) ->
                          journal
                              .toAppend(List.of(), journal.head().with(offsets))
                              .ifPresent(appends::add));
                  journals.storage().appendTogether(appends);
                  bareOffsets.forEach(Journal::showOffsets);
                  heads.forEach((journal, head) -> journal.show(entryOf(journal), head));
                  show.run();
                  return number;
                });
    journals.fitInMemory();
  }

  /** Once they are written. */
  public Entry entryOf(Journal journal) {
    return requireNonNull(entries.get(journal));
  }
}
