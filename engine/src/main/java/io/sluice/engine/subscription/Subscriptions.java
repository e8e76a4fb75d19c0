package io.sluice.engine.subscription;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.SubscriptionKeys;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.statement.ObjectKind;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The subscriptions of an engine, kept in step with its catalog. Safe for many threads. */
public final class Subscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);

  private static final long LARGEST_PIECE = 512 << 10;

  /** A reader's buffer takes no more once it is a quarter full, and a piece must fit then. */
  private static final long PIECES_PER_BUFFER = 8;

  private final Journals journals;

  private final long pieceBytes;
  private final Map<Long, StoredSubscription> open = new ConcurrentHashMap<>();

  /** Why the journals of the others cannot be opened. */
  private final Map<Long, String> faults = new ConcurrentHashMap<>();

  public Subscriptions(Settings settings, Journals journals) {
    this.journals = journals;

    this.pieceBytes =
        Math.min(LARGEST_PIECE, settings.number(Setting.MAX_UNREAD_RESULTS) / PIECES_PER_BUFFER);
  }

  /** Opens the journals of those that are stored. */
  public void recover(Catalog catalog) {
    for (CatalogEntry entry : catalog.list(ObjectKind.SUBSCRIPTION)) {
      try {
        Journal journal = journalOf(entry, true);
        if (!journal.isStored()) {
          journals.close(journal);
          throw new SluiceException(
              ErrorCode.STORAGE_FAILED,
              "The journal of the "
                  + entry.name()
                  + " is missing; restore the data directory from a backup, or drop it and create"
                  + " it again");
        }
        open.put(entry.id(), new StoredSubscription(entry.name(), journal, journals));
      } catch (SluiceException e) {
        faults.put(entry.id(), String.valueOf(e.getMessage()));
      }
    }
    update(catalog);
  }

  /** Gives each new one a journal before it is stored, so that a missing one is a damage. */
  public void prepare(Catalog before, Catalog after) {
    for (CatalogEntry entry : after.list(ObjectKind.SUBSCRIPTION)) {
      if (!before.ids().contains(entry.id())) {
        Journal journal = journalOf(entry, false);
        open.put(entry.id(), new StoredSubscription(entry.name(), journal, journals));
        journal.store(null);
      }
    }
  }

  /** Gives each its latest definition, and closes those that are gone. */
  public void update(Catalog catalog) {
    for (Long id : Sets.difference(open.keySet(), catalog.ids()).immutableCopy()) {
      requireNonNull(open.remove(id)).close();
    }
    faults.keySet().retainAll(catalog.ids());
    for (CatalogEntry entry : catalog.list(ObjectKind.SUBSCRIPTION)) {
      find(entry)
          .ifPresent(
              subscription ->
                  subscription.define(
                      entry.definition() instanceof Durable ? entry.schema().columns() : List.of(),
                      SubscriptionKeys.retention(entry.statement())));
    }
  }

  /** Nothing if it has been dropped, or its journal cannot be opened. */
  public Optional<StoredSubscription> find(CatalogEntry entry) {
    return Optional.ofNullable(open.get(entry.id()));
  }

  public StoredSubscription get(CatalogEntry entry) {
    if (entry.name().kind() != ObjectKind.SUBSCRIPTION) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "The " + entry.name() + " is no subscription, so its rows have no positions");
    }
    String fault = faults.get(entry.id());
    if (fault != null) {
      throw new SluiceException(ErrorCode.STORAGE_FAILED, fault);
    }
    return find(entry)
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.STREAM_DROPPED, "The " + entry.name() + " was dropped"));
  }

  /** Checks an ACKNOWLEDGE, and stores nothing yet. */
  public Acknowledgement acknowledgement(CatalogEntry entry, @Nullable Object value) {
    StoredSubscription subscription = get(entry);
    long position = positionOf(value);
    subscription.requireReached(position);
    return new Acknowledgement(subscription, position);
  }

  /** The rows of {@link SystemTables#SUBSCRIPTIONS}. */
  public List<List<@Nullable Object>> list(Catalog catalog) {
    return catalog.list(ObjectKind.SUBSCRIPTION).stream().map(this::statusOf).toList();
  }

  /** Called about once a second; see {@link StoredSubscription#sweep}. */
  public synchronized void sweep() {
    for (StoredSubscription subscription : open.values()) {
      try {
        subscription.sweep();
      } catch (SluiceException e) {
        LOG.debug("Whoever reads that part of the journal is told of the damage", e);
      }
    }
  }

  /** The most that a reader is given at once. */
  long pieceBytes() {
    return pieceBytes;
  }

  /** A damaged journal leaves the counts NULL. */
  private List<@Nullable Object> statusOf(CatalogEntry entry) {
    try {
      return get(entry).status();
    } catch (SluiceException damaged) {
      return Arrays.asList(entry.name().name(), null, null, null, null, null, 0L);
    }
  }

  private Journal journalOf(CatalogEntry entry, boolean stored) {
    return journals.open(
        entry.id() + "/rows",
        entry.name().name(),
        SubscriptionKeys.retention(entry.statement()),
        stored);
  }

  /** Tools bind numbers as decimals, floats and text too. */
  private static long positionOf(@Nullable Object value) {
    try {
      long position =
          value instanceof Long whole
              ? whole
              : new BigDecimal(String.valueOf(value)).longValueExact();
      if (position >= 0) {
        return position;
      }
    } catch (NumberFormatException | ArithmeticException noWholeNumber) {
      // Refused as a negative one is.
    }
    throw new SluiceException(
        ErrorCode.INVALID_VALUE,
        "ACKNOWLEDGE takes a row's _position, a whole number from 0 up, and not "
            + (value == null ? "NULL" : "'" + Ascii.truncate(value.toString(), 40, "...") + "'"));
  }
}
