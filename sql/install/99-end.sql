DROP PROCEDURE geoprof_define_aggregate(text, text, text);
DROP PROCEDURE geoprof_define_type(text, text, text);
