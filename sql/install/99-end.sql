DROP PROCEDURE geoprof_define_aggregate(text, text, text);
