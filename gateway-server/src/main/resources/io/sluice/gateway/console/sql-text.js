import { beginning } from "./format.js";

const TOKEN =
  /(?<comment>(?:--|\/\/).*|\/\*[\s\S]*?(?:\*\/|$))|(?<string>'[^']*'?)|(?<name>"[^"\n]*"|`[^`\n]*`)|(?<number>\d+(?:\.\d*)?(?:e[+-]?\d+)?)|(?<word>[\p{L}_$][\p{L}\p{N}_$]*)|(?<space>[ \t\r\n\f]+)|(?<sign>[\s\S])/giu;

/** Those that give a statement its shape. Most other keywords are names too. */
const KEYWORDS = new Set(
  `ADD ADVANCE ALL ALTER AND AS ASC BACKUP BETWEEN BY CANCEL CASE CAST COLUMN CONNECTION CREATE CROSS
  DEFINE DESC DESCRIBE DESCRIPTOR DISTINCT DROP ELSE END EXISTS EXPLAIN FALSE FROM FULL GROUP HAVING IF IN
  INNER INSERT INTERVAL INTO IRSTREAM IS ISTREAM JOIN LEFT LIKE LIMIT MATCH_RECOGNIZE MATERIALIZED
  MEASURES NOT NULL ON OR ORDER OUTER OVER PARTITION PATTERN PAUSE QUERIES QUERY REPLACE RESUME RIGHT
  RSTREAM SELECT SET SHOW SINK STREAM STREAMS TABLE THEN TO TRUE UNION VALUES VIEW WHEN WHERE
  WITH`.split(/\s+/),
);

const PLACE = /^(Syntax error at|At) line (\d+), column (\d+)/;
const LABEL_LENGTH = 48;

/** Cuts the whole text into pieces, well enough to colour it. */
export function* tokens(text) {
  for (const { 0: piece, index, groups } of text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    const isKeyword = kind === "word" && KEYWORDS.has(piece.toUpperCase());
    yield { kind: isKeyword ? "keyword" : kind, text: piece, start: index };
  }
}

/** A statement's first words. They end before any value, which might be a password. */
export function labelOf(sql) {
  const [words] = sql.match(/^(?:(?!\b(?:WITH|PASSWORD|VALUES)\b)[\p{L}\p{N}_\s,.*"`]){0,200}/iu);
  const label = words.trim().replace(/\s+/g, " ");
  const isCutQuery = words !== sql && /^(SELECT|EXPLAIN)/i.test(label);
  return beginning(isCutQuery ? `${label}…` : label, LABEL_LENGTH) || "The statement";
}

export function selectsLeavingRows(sql) {
  let previous = "";
  for (const { kind, text } of tokens(sql)) {
    if (kind === "space" || kind === "comment") continue;
    if (previous === "SELECT" && text.toUpperCase() === "RSTREAM") return true;
    previous = text.toUpperCase();
  }
  return false;
}

/**
 * The gateway counts lines from the start of a statement. This gives the error's offset in the whole
 * text, if it has a place, and its message with the lines counted from the start of that.
 */
export function placeError(message, text, statementStart) {
  const place = message.match(PLACE);
  if (!place) return { message, offset: null };
  let offset = statementStart;
  for (let line = 1; line < Number(place[2]); line++) offset = text.indexOf("\n", offset) + 1;
  offset += Math.max(0, Number(place[3]) - 1);
  const lines = text.slice(0, offset).split("\n");
  const where = `${place[1]} line ${lines.length}, column ${lines.at(-1).length + 1}`;
  return { message: where + message.slice(place[0].length), offset };
}
