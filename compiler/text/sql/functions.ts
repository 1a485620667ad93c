// The words that may stand before a parenthesis in a statement that only reads. A function that sleeps, locks,
// steps a sequence, reads a file, reaches another server or runs text does not belong here.

export const PURE = {
  syntax: `select from where and or not in exists any all some as on using join lateral apply values row array over
    filter within group by having case when then else between like ilike is distinct union intersect except limit
    offset top first next rollup cube sets materialized with explain partition tablesample bernoulli system
    repeatable pivot unpivot against match interval zone to escape for rows range overlaps div xor regexp rlike
    index key option qualify
    leading trailing both columns path`,
  types: `cast try_cast safe_cast convert try_convert char character varchar nchar nvarchar varying binary varbinary bit
    decimal dec numeric number float double int integer bigint smallint tinyint text time timestamp timestamptz
    datetime datetime2 datetimeoffset typeof pg_typeof`,
  aggregates: `count count_big count_if countif sum total avg min max any_value array_agg string_agg group_concat listagg
    bool_and bool_or every bit_and bit_or bit_xor median mode stddev stddev_pop stddev_samp std stdev stdevp variance
    var varp var_pop var_samp corr covar_pop covar_samp regr_slope regr_intercept regr_r2 regr_count regr_avgx
    regr_avgy percentile percentile_cont percentile_disc approx_count_distinct grouping grouping_id min_by max_by
    arg_min arg_max approx_quantiles approx_percentile quantile_cont quantile_disc regr_sxx regr_sxy regr_syy`,
  windows: "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value",
  conditions: "coalesce nullif ifnull isnull nvl if iif iff choose greatest least isnumeric isdate",
  numbers: `abs sign ceil ceiling floor round trunc truncate mod power pow sqrt square cbrt exp ln log log2 log10 pi
    degrees radians sin cos tan cot asin acos atan atan2 sinh cosh tanh gcd lcm width_bucket random rand to_number
    safe_divide conv
    div0 zeroifnull nvl2 num_nulls num_nonnulls scale trim_scale factorial bin bit_count try_to_number try_parse`,
  text: `length len char_length character_length octet_length bit_length datalength lower upper lcase ucase initcap trim
    ltrim rtrim btrim lpad rpad left right mid substr substring substring_index split_part position strpos instr
    locate charindex patindex concat concat_ws replace translate overlay insert stuff reverse repeat replicate space
    format printf str ascii chr unicode hex unhex to_hex encode decode md5 sha1 sha2 sha256 crc32 quote quote_ident
    quote_literal quotename starts_with field find_in_set strcmp soundex glob regexp_replace regexp_match
    regexp_matches regexp_like regexp_substr regexp_instr regexp_count regexp_extract regexp_split_to_array
    regexp_split_to_table string_split to_tsvector to_tsquery plainto_tsquery websearch_to_tsquery ts_rank similarity
    ts_rank_cd ts_headline phraseto_tsquery setweight
    ends_with contains elt to_varchar to_base64 from_base64 convert_from string_escape checksum hashbytes unaccent
    levenshtein word_similarity bin_to_uuid uuid_to_bin inet_aton inet_ntoa`,
  dates: `now current_date current_time current_timestamp localtimestamp clock_timestamp curdate curtime getdate
    getutcdate sysdate sysdatetime sysutcdatetime utc_timestamp utc_date date extract date_part datepart datename
    date_trunc datetrunc date_bin date_add date_sub dateadd adddate subdate datediff date_diff timediff timestampadd
    timestampdiff age year quarter month week day hour minute second dayname monthname dayofweek dayofmonth dayofyear
    weekday weekofyear yearweek last_day eomonth to_char to_date to_timestamp to_days date_format time_format
    str_to_date strftime julianday unixepoch unix_timestamp from_unixtime time_to_sec sec_to_time make_date make_time
    make_timestamp make_interval makedate datefromparts timezone convert_tz justify_interval daterange tsrange
    tstzrange
    int4range int8range numrange isempty isfinite justify_days justify_hours statement_timestamp
    transaction_timestamp utc_time microsecond addtime subtime maketime from_days to_seconds period_diff date_bucket
    switchoffset todatetimeoffset add_months months_between date_from_parts datetime_add datetime_sub datetime_diff
    datetime_trunc timestamp_add timestamp_sub timestamp_diff timestamp_trunc format_date format_timestamp
    parse_date parse_timestamp`,
  lists: `unnest generate_series generate_subscripts cardinality array_length array_position array_append array_cat
    array_remove array_lower array_upper array_to_string string_to_array array_dims array_ndims array_prepend
    array_positions array_replace
    array_fill array_contains array_size array_join array_sort array_distinct`,
  json: `json jsonb to_json to_jsonb row_to_json array_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg
    json_arrayagg json_objectagg json_group_array json_group_object json_array json_object json_build_array
    jsonb_build_array json_build_object jsonb_build_object json_extract json_extract_path json_extract_path_text
    jsonb_extract_path jsonb_extract_path_text json_value json_query json_unquote json_contains json_keys json_length
    json_valid json_type json_typeof jsonb_typeof json_array_length jsonb_array_length json_each jsonb_each
    json_each_text jsonb_each_text json_tree json_array_elements jsonb_array_elements json_array_elements_text
    jsonb_array_elements_text json_object_keys jsonb_object_keys jsonb_path_query jsonb_path_exists jsonb_pretty
    json_set jsonb_set openjson isjson json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset
    jsonb_path_query_first jsonb_path_query_array json_strip_nulls jsonb_strip_nulls
    json_table json_exists jsonb_exists json_search json_overlaps json_extract_scalar json_quote json_pretty
    json_array_append json_merge_patch jsonb_path_match json_populate_record jsonb_populate_record`,
  catalog: `version sqlite_version database schema current_database current_schema current_user db_name object_id
    object_name schema_name format_type obj_description col_description pg_size_pretty pg_relation_size
    pg_total_relation_size pg_table_size pg_database_size pg_get_viewdef pg_get_indexdef pg_get_constraintdef
    pragma_table_info pragma_index_list pragma_foreign_key_list uuid gen_random_uuid newid to_regclass
    pg_indexes_size pg_get_expr pg_get_userbyid
    pg_get_functiondef pg_column_size pg_table_is_visible has_table_privilege current_schemas current_setting
    col_length type_name columnproperty serverproperty`,
};

/** Words that do harm with no parenthesis after them. PostgreSQL reads `n.pg_sleep` as `pg_sleep(n)`. */
export const IMPURE = {
  hints: "updlock xlock tablockx holdlock",
  tables: "pragma_optimize",
  functions: `nextval pg_sleep pg_sleep_for pg_sleep_until pg_terminate_backend pg_cancel_backend pg_promote pg_read_file
    pg_read_binary_file pg_ls_dir pg_stat_file pg_advisory_lock pg_advisory_lock_shared pg_advisory_xact_lock
    pg_try_advisory_lock pg_advisory_unlock pg_drop_replication_slot pg_create_physical_replication_slot
    pg_create_restore_point pg_backup_start pg_stat_reset_shared pg_file_unlink lo_import lo_create lo_creat lo_unlink
    lo_get ts_stat dblink_exec dblink_connect setseed`,
};
