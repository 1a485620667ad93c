// One object's records. Each hash covers the one before it and the rest of its own line.

import { sha256 } from "../crypto.js";
import { objectOf } from "../json.js";
import type { Sql } from "../ports.js";
import { deleteBody, loadBody, storeBody } from "../storage/bodies.js";
import { type ChainHead, EMPTY_CHAIN, type TraceData, type TraceHeader } from "./records.js";
import { type FedRecord, fedRecordOf, type ReportedRecord, type Signals } from "./signals.js";

const PAGE_RECORDS = 500;
/** A page ends with the record that takes it past this. */
const PAGE_LENGTH = 1 << 20;
/** How much of a call's data can be searched. */
const EXCERPT_LENGTH = 2000;

interface Row extends ChainHead {
  header: string;
  data: string | null;
}

export interface PageRequest {
  after: number;
  through?: number;
  /** Only records with this correlation id, or of the call with this id. */
  correlation?: string;
}

export interface Page {
  lines: string[];
  /** The last record read. Equal to `after` at the end. */
  last: number;
}

export class Chain {
  constructor(
    private readonly sql: Sql,
    private readonly name: string,
  ) {}

  /** `tally` is whatever the owner stored beside its latest record. */
  head(): ChainHead & { tally?: string } {
    const query = "SELECT seq, hash, tally FROM records WHERE chain = ? ORDER BY seq DESC LIMIT 1";
    return this.sql.query<ChainHead>(query, this.name)[0] ?? EMPTY_CHAIN;
  }

  append(
    previous: ChainHead,
    fields: object,
    time: number,
    data?: TraceData,
    tally?: string,
    signals?: Signals,
  ): ChainHead {
    const seq = previous.seq + 1;
    const header = JSON.stringify({ seq, time, ...fields });
    const dataText = data && objectOf(Object.entries(data));
    const hash = sha256(previous.hash + restOfLine(header, dataText));
    const stored = dataText ? storeBody(this.sql, `${this.name}/${seq}`, dataText) : null;
    const values = [
      this.name,
      seq,
      time,
      hash,
      header,
      stored,
      tally ?? null,
      signals ? JSON.stringify(signals) : null,
    ];
    this.sql.query("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...values);
    return { seq, hash };
  }

  page({ after, through = Number.MAX_SAFE_INTEGER, correlation }: PageRequest): Page {
    const page: Page = { lines: [], last: after };
    const rows = this.sql.query<Row>(
      `SELECT seq, hash, header, data FROM records WHERE chain = ? AND seq > ? AND seq <= ? AND instr(header, ?)
        ORDER BY seq LIMIT ${PAGE_RECORDS}`,
      ...[this.name, after, through, correlation === undefined ? "{" : JSON.stringify(correlation)],
    );
    let length = 0;
    for (const { seq, hash, header, data } of rows) {
      if (length > PAGE_LENGTH) break;
      page.last = seq;
      if (correlation !== undefined && !isCorrelated(JSON.parse(header), correlation)) continue;
      const line = `{"hash":"${hash}",${restOfLine(header, data ? loadBody(this.sql, data) : undefined)}`;
      length += line.length;
      page.lines.push(line);
    }
    return page;
  }

  /** What Control needs of the next records. */
  headers(after: number): ReportedRecord[] {
    const text = `coalesce((SELECT text FROM chunks WHERE body = substr(data, 2) AND position = 0), data)`;
    return this.sql.query(
      `SELECT seq, hash, header, signals, iif(instr(signals, '"lengths"'), substr(${text}, 1, ${EXCERPT_LENGTH}), NULL) AS excerpt
        FROM records WHERE chain = ? AND seq > ? ORDER BY seq LIMIT ${PAGE_RECORDS}`,
      ...[this.name, after],
    );
  }

  /** The records of the call with this id. */
  about(id: string): FedRecord[] {
    const query = "SELECT header, signals FROM records WHERE chain = ? AND instr(header, ?)";
    return this.sql.query<ReportedRecord>(query, this.name, `"id":${JSON.stringify(id)}`).map(fedRecordOf);
  }

  oldest(): TraceHeader[] {
    const rows = this.sql.query<Row>("SELECT header FROM records WHERE chain = ? ORDER BY seq LIMIT 2", this.name);
    return rows.map(({ header }) => JSON.parse(header));
  }

  /** Deletes the oldest records, up to a time and a position, and gives the last that it deleted. */
  deleteOldest(until: number, through: number): ChainHead | undefined {
    let last: ChainHead | undefined;
    for (const { seq, time, hash, data } of this.sql.query<Row & { time: number }>(
      `SELECT seq, time, hash, data FROM records WHERE chain = ? AND seq <= ? ORDER BY seq LIMIT ${PAGE_RECORDS * 10}`,
      ...[this.name, through],
    )) {
      if (time > until) break;
      deleteBody(this.sql, data);
      last = { seq, hash };
    }
    if (last) this.sql.query("DELETE FROM records WHERE chain = ? AND seq <= ?", this.name, last.seq);
    return last;
  }
}

function restOfLine(header: string, data: string | undefined): string {
  return data ? `${header.slice(1, -1)},"data":${data}}` : header.slice(1);
}

function isCorrelated(header: { id?: string; correlation?: string }, correlation: string): boolean {
  return header.correlation === correlation || header.id === correlation;
}
