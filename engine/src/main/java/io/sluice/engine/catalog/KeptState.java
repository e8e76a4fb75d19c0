package io.sluice.engine.catalog;

import io.sluice.engine.journal.Retention;
import java.util.Optional;

/** What is kept for the objects of a catalog, as far as an edit must know that it loses nothing. */
public interface KeptState {
  /** How many events of a stream's history a retention would not keep. */
  long eventsBeyond(BaseStream stream, Retention retention);

  /** Whether a view has rows that a retention would not keep. */
  boolean hasRowsBeyond(CatalogEntry view, Retention retention);

  /** Why a view could not get its rows and its state again from what its inputs still have. */
  Optional<String> whyNotRebuildable(CatalogEntry view, Catalog catalog);

  /** Whether streams' history has every event since a view began. No file is taken to. */
  boolean canBeginAgain(CatalogEntry view, Catalog catalog);

  /** Why a definition cannot take over the state that is saved under its id. */
  Optional<String> misfitOfSaved(CatalogEntry entry);

  /** How many rows of a subscription that are not acknowledged a retention would not keep. */
  long rowsBeyond(CatalogEntry subscription, Retention retention);

  /** Whether a subscription's rows that are not acknowledged could be read under its definition. */
  boolean rowsFit(CatalogEntry subscription);

  /**
   * Why a view's events could not meet the tables of its successor's temporal joins as they were.
   */
  Optional<String> gapInTables(CatalogEntry view, Catalog before, Durable next, Catalog after);
}
